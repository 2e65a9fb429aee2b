package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"aptriever/tests/benchmark/scenario"
)

const (
	mss        = 1448
	packetHead = 52
)

// A network carries trains of packets from the mirrors, through each one's path and then the site's link.
// Its queues are those of the benchmark's wire.
type network struct {
	clock
	world   *World
	chance  *rand.Rand
	links   []pipe // one for each provider
	paths   []pipe
	servers []server
	crossed int64 // bytes that have crossed the link
}

func newNetwork(w *World) *network {
	return &network{
		world: w, chance: rand.New(rand.NewPCG(w.Seed, 1)), //nolint:gosec // it must repeat
		links: make([]pipe, max(w.Link.Providers, 1)), paths: make([]pipe, len(w.Mirrors)), servers: make([]server, len(w.Mirrors)),
	}
}

// A pipe is a bottleneck with a drop-tail queue.
type pipe struct {
	free time.Duration
	sent float64
}

func (p *pipe) pass(now time.Duration, bytes, mbit float64, queue time.Duration) (time.Duration, bool) {
	cost := func(bytes float64) time.Duration { return time.Duration(bytes * 8e3 / mbit) }
	if p.free = max(p.free, now); p.free-now > max(queue, cost(16*(mss+packetHead))) {
		return now, false
	}
	p.free, p.sent = p.free+cost(bytes), p.sent+bytes
	return p.free, true
}

// rtt is a mirror's round trip with empty queues.
func (n *network) rtt(mirror int) time.Duration {
	return scenario.Milliseconds(n.world.Mirrors[mirror].RTT + n.world.Link.At(n.now).RTT)
}

func (n *network) oneWay(mirror int) time.Duration {
	if jitter := n.world.Link.At(n.now).Jitter; jitter > 0 {
		return n.rtt(mirror)/2 + scenario.Milliseconds(jitter*n.chance.Float64())
	}
	return n.rtt(mirror) / 2
}

// loses reports whether any of some packets is lost on the way, queues aside.
func (n *network) loses(mirror int, packets float64) bool {
	if n.world.Link.Down(n.now) || unreachable(n.world.Mirrors[mirror]) {
		return true
	}
	loss := n.world.Link.At(n.now).Loss
	return loss > 0 && n.chance.Float64() >= math.Pow(1-loss, packets)
}

func unreachable(m scenario.Mirror) bool {
	return m.Fault == scenario.Dead || m.Fault == scenario.Gone || m.Fault == scenario.Private
}

// down sends a train to the site. Exactly one of arrive and drop is called.
func (n *network) down(mirror, provider int, payload int64, arrive, drop func()) {
	packets := math.Max(1, math.Ceil(float64(payload)/mss))
	bytes, path := float64(payload)+packets*packetHead, &n.paths[mirror]
	if n.loses(mirror, packets) {
		drop()
		return
	}
	passed, ok := path.pass(n.now, bytes, n.world.Mirrors[mirror].MbitAfter(path.sent), max(n.rtt(mirror), 30*time.Millisecond))
	if !ok {
		drop()
		return
	}
	n.servers[mirror].lastDue = max(n.servers[mirror].lastDue, passed+n.oneWay(mirror)) // jitter keeps the order
	n.at(n.servers[mirror].lastDue, func() {
		mbit, queue := n.world.Link.At(n.now).Mbit, 50*time.Millisecond
		if mbit < 10 {
			queue = 750 * time.Millisecond
		}
		if due, ok := n.links[provider].pass(n.now, bytes, mbit, queue); ok {
			n.crossed += int64(bytes)
			n.at(due, arrive)
		} else {
			drop()
		}
	})
}
