package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"aptriever/tests/benchmark/scenario"
)

// A Kind is a family of random worlds.
type Kind string

// The kinds.
const (
	// Ordinary is 50 MB to 1 GB over 20 Mbit to 10 Gbit, from up to 600 mirrors of which a tenth are faulty.
	Ordinary Kind = "ordinary"
	// Rough is a few megabytes where half of all mirrors are faulty, and the link may lose packets or drop out.
	Rough Kind = "rough"
	// Satellite is 40 kbit to 2 Mbit with 750 ms, jitter, loss and dropouts.
	Satellite Kind = "satellite"
	// Crowd is up to 1,000 clients on 3 × 1 Gbit or 10 Gbit.
	Crowd Kind = "crowd"
)

// Kinds lists the kinds.
func Kinds() []Kind { return []Kind{Ordinary, Rough, Satellite, Crowd} }

var faults = []scenario.Fault{
	scenario.Dead, scenario.Portal, scenario.Corrupt, scenario.Stall, scenario.Cut, scenario.Gaps,
	scenario.NoRanges, scenario.Busy, scenario.OneShot, scenario.Lagging,
}

type dice struct{ *rand.Rand }

// between draws evenly on a logarithmic scale.
func (d dice) between(least, most float64) float64 { return least * math.Pow(most/least, d.Float64()) }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// Draw gives the world of a seed. One of its mirrors at least is healthy.
func Draw(kind Kind, seed uint64) *World {
	d := dice{rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // it must repeat
	w := &World{Name: fmt.Sprintf("%s:%d", kind, seed), Seed: seed, Suites: 2}
	switch kind {
	case Ordinary:
		w.Link.Mbit, w.Indexes = d.between(20, 2000), []int64{int64(d.between(1e6, 1e7)), 100e3}
		if d.chance(0.1) {
			d.fastLink(w)
		}
		d.mirrors(w, int(d.between(1, 600)), 0.1)
		d.work(w, d.between(50e6, 1e9*min(1, w.Link.Mbit/500)+50e6), 1+d.IntN(10)/8*d.IntN(4))
	case Rough:
		w.Link.Mbit, w.Indexes = d.between(5, 1000), []int64{200e3}
		if d.chance(0.3) {
			w.Link.Loss, w.Link.Jitter = d.between(0.001, 0.03), d.between(1, 50)
		}
		if d.chance(0.2) {
			w.Link.Cuts = []scenario.Outage{{At: d.between(2.5, 4), For: d.between(1, 60)}}
		}
		d.mirrors(w, int(d.between(1, 30)), 0.5)
		d.work(w, d.between(1e4, 1e7), 1+d.IntN(4))
	case Satellite:
		w.Link.Quality = scenario.Quality{Mbit: d.between(0.04, 2), RTT: 700, Jitter: d.between(10, 1000), Loss: d.between(0.001, 0.1)}
		if w.Suites, w.Indexes = 1, []int64{20e3}; d.chance(0.5) {
			w.Link.OutageEvery, w.Link.OutageFor = d.between(40, 200), d.between(5, 30)
		}
		d.mirrors(w, int(d.between(1, 12)), 0)
		d.work(w, w.Link.Mbit*1e6/8*d.between(20, 120), 1)
	case Crowd:
		d.fastLink(w)
		d.mirrors(w, int(d.between(50, 600)), 0.1)
		d.work(w, d.between(1e9, 4e9), int(d.between(10, 1001)))
	}
	return w
}

func (d dice) fastLink(w *World) {
	if w.Link.Mbit, w.Link.Providers = 1000, 3; d.chance(0.5) {
		w.Link.Mbit, w.Link.Providers = 10_000, 0
	}
}

func (d dice) mirrors(w *World, n int, faulty float64) {
	nearest, healthy := d.between(3, 150), d.IntN(min(n, 8))
	for i := range n {
		m := scenario.Mirror{RTT: nearest + d.between(2, 280), Mbit: d.between(10, 500), Think: d.between(0.5, 8)}
		if i != healthy && d.chance(faulty) {
			m.Fault = faults[d.IntN(len(faults))]
		} else if n > 1 && d.chance(0.05) {
			m.AfterMB, m.ThenMbit = d.between(0.5, 50), d.between(0.5, 10)
		}
		w.Mirrors = append(w.Mirrors, m)
	}
	w.Pool = n > 30
}

// work draws packages whose sizes spread as Debian's do: most are small, and a few make most of the bytes.
func (d dice) work(w *World, bytes float64, clients int) {
	for typical := min(max(d.between(2e4, 5e5), bytes/10_000), bytes/4); bytes > 0; {
		size := min(typical*math.Exp(1.7*d.NormFloat64()), 1e8, bytes) + 1000
		w.Files, bytes = append(w.Files, int64(size)), bytes-size
	}
	for i := range clients {
		c, share := Client{}, max(1/float64(clients), min(0.5, 50/float64(len(w.Files))))
		if i > 0 {
			c.Start = seconds(d.between(0.001, 0.5))
		}
		for file := range w.Files {
			if file%clients == i || d.chance(share) || file == len(w.Files)-1 && len(c.Files) == 0 {
				c.Files = append(c.Files, file)
			}
		}
		w.Clients = append(w.Clients, Client{c.Start, slices.Clip(c.Files)})
	}
}
