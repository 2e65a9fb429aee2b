package main

import (
	"bytes"
	"container/heap"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// Queues, as the time they take to drain.
const (
	minPathQueue = 30 * time.Millisecond // a path buffers one round trip, and at least this
	linkQueue    = 50 * time.Millisecond
	bloatedQueue = 750 * time.Millisecond // modems of links below bloatedMbit buffer far too much
	bloatedMbit  = 10
)

// A wire carries IP packets between the mirrors and the site with delay, limited
// capacity, finite queues, loss and dropouts. Both ends run the kernel's own TCP.
// Only the way towards the site is limited: first by the mirror's path, then by the link.
type wire struct {
	scenario    *scenario.Scenario
	world, site *os.File
	wake        chan struct{}

	mu     sync.Mutex
	flight flight
	serial int
	began  time.Time
	link   pipe
	routes []route
}

// A route is the state of the path to one mirror.
type route struct {
	bottleneck pipe
	down, up   lane
}

func startWire(s *scenario.Scenario) (*wire, error) {
	// An offloaded packet is queued and lost as a whole, too coarse for a slow or lossy link.
	offload := s.Link.Mbit > 50 && s.Link.Loss == 0
	world, err := openTun("world", offload)
	if err != nil {
		return nil, err
	}
	site, err := openTun("site", offload)
	if err != nil {
		world.Close()
		return nil, err
	}
	w := &wire{scenario: s, world: world, site: site, wake: make(chan struct{}, 1)}
	w.reset()
	go w.read(world)
	go w.read(site)
	go w.deliver()
	return w, nil
}

func (w *wire) reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flight, w.began, w.link, w.routes = nil, time.Now(), pipe{}, make([]route, len(w.scenario.Mirrors))
}

// receivedMB is what has crossed the access link towards the site since the reset.
func (w *wire) receivedMB() float64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.link.sent / 1e6
}

func (w *wire) read(from *os.File) {
	buf, down := make([]byte, 1<<17), from == w.world
	for {
		n, err := from.Read(buf)
		if err != nil {
			log.Printf("the wire stopped: %v", err)
			return
		}
		if i := mirrorOf(buf[:n], down); i >= 0 && i < len(w.scenario.Mirrors) {
			w.enter(i, down, &packet{data: bytes.Clone(buf[:n])})
		}
	}
}

// enter takes a packet onto the path of mirror i, unless it is lost.
func (w *wire) enter(i int, down bool, p *packet) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m, link, r, now := &w.scenario.Mirrors[i], &w.scenario.Link, &w.routes[i], time.Now()
	if m.Fault == scenario.Dead || rand.Float64() < link.Loss || link.Down(now.Sub(w.began)) {
		return
	}
	rtt, jitter := scenario.Milliseconds(m.RTT), scenario.Milliseconds(link.Jitter)
	if !down {
		p.to = w.world
		w.schedule(p, r.up.delay(now.Add(rtt/2), jitter))
	} else if left, ok := r.bottleneck.pass(now, p.size(), m.MbitAfter(r.bottleneck.sent), max(rtt, minPathQueue)); ok {
		w.schedule(p, r.down.delay(left.Add(rtt/2), jitter))
	}
}

func (w *wire) schedule(p *packet, due time.Time) {
	w.serial++
	p.due, p.serial = due, w.serial
	heap.Push(&w.flight, p)
	if w.flight[0] == p {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

func (w *wire) deliver() {
	timer := time.NewTimer(0)
	for {
		p, wait := w.next()
		if p != nil {
			_, _ = p.to.Write(p.data) // a packet that the kernel refuses is a lost packet
			continue
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-w.wake:
		}
	}
}

// next gives a packet that is due at its end, or how long to wait for one.
func (w *wire) next() (*packet, time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.flight) > 0 {
		if wait := time.Until(w.flight[0].due); wait > 0 {
			return nil, wait
		}
		p := heap.Pop(&w.flight).(*packet)
		if p.to != nil {
			return p, 0
		}
		w.crossLink(p)
	}
	return nil, time.Hour
}

// crossLink counts from when the packet was due, so that a late wake-up costs no capacity.
func (w *wire) crossLink(p *packet) {
	mbit, queue := w.scenario.Link.Mbit, linkQueue
	if mbit < bloatedMbit {
		queue = bloatedQueue
	}
	if due, ok := w.link.pass(p.due, p.size(), mbit, queue); ok {
		p.due, p.to = due, w.site
		heap.Push(&w.flight, p)
	}
}
