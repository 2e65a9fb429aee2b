package world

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
	far, site *os.File
	wake      chan struct{}

	mu      sync.Mutex
	plan    *plan
	flight  flight
	serial  int
	began   time.Time
	links   [scenario.MaxProviders]pipe
	routes  []route // by the host's index
	flows   flows
	traffic Traffic
}

// A route is the state of the path to one host.
type route struct {
	bottleneck pipe
	down, up   lane
}

func startWire(p *plan, far, site *os.File) *wire {
	w := &wire{far: far, site: site, wake: make(chan struct{}, 1)}
	w.reset(p)
	go w.read(far, w.enterDown)
	go w.read(site, w.enterUp)
	go w.deliver()
	return w
}

func (w *wire) reset(p *plan) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.plan, w.flight, w.began, w.routes, w.traffic = p, nil, time.Now(), make([]route, len(p.hosts)), Traffic{}
	w.flows = flows{}
	clear(w.links[:])
}

func (w *wire) read(from *os.File, enter func(*packet, time.Time)) {
	buf := make([]byte, 1<<17)
	for {
		n, err := from.Read(buf)
		if err != nil {
			log.Printf("the wire stopped: %v", err)
			return
		}
		p := &packet{data: bytes.Clone(buf[:n])}
		w.mu.Lock()
		enter(p, time.Now())
		w.mu.Unlock()
	}
}

// enterUp takes a packet from the site.
func (w *wire) enterUp(p *packet, now time.Time) {
	_, to := p.addrs()
	if to.IsMulticast() { // the kernel's own search for routers
		return
	}
	w.traffic.countSent(p)
	taken, severed := w.flows.follow(p)
	w.traffic.Taken += taken
	if h := w.plan.at(to); !severed && !w.loses(h, now) {
		p.to = w.far
		w.travel(p, h, &w.routes[h.index].up, now)
	}
}

// enterDown takes a packet from a host.
func (w *wire) enterDown(p *packet, now time.Time) {
	from, _ := p.addrs()
	h := w.plan.at(from)
	if w.loses(h, now) {
		return
	}
	r, queue := &w.routes[h.index], max(scenario.Milliseconds(h.RTT), minPathQueue)
	if left, ok := r.bottleneck.pass(now, p.size(), h.MbitAfter(r.bottleneck.sent), queue); ok {
		w.travel(p, h, &r.down, left)
	}
}

func (w *wire) loses(h *host, now time.Time) bool {
	return h == nil || h.Fault == scenario.Dead || rand.Float64() < w.quality(now).Loss || w.plan.Link.Down(now.Sub(w.began))
}

func (w *wire) quality(now time.Time) scenario.Quality { return w.plan.Link.At(now.Sub(w.began)) }

// travel delays a packet by half a round trip.
func (w *wire) travel(p *packet, h *host, l *lane, from time.Time) {
	link := w.quality(from)
	w.schedule(p, l.delay(from.Add(scenario.Milliseconds(h.RTT+link.RTT)/2), scenario.Milliseconds(link.Jitter)))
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
	mbit, queue := w.quality(p.due).Mbit, linkQueue
	if mbit < bloatedMbit {
		queue = bloatedQueue
	}
	_, to := p.addrs()
	if due, ok := w.links[providerOf(to)].pass(p.due, p.size(), mbit, queue); ok {
		w.traffic.ReceivedMB += p.size() / 1e6
		p.due, p.to = due, w.site
		heap.Push(&w.flight, p)
	}
}
