package endure_test

import (
	"slices"
	"testing"
	"time"

	"aptriever/tests/rig"
)

// mostSlowdown is twice what an even split of the link would cost.
const mostSlowdown = 4

// A glutton asks for everything at once, and the mirrors cannot keep up.
type glutton struct {
	packages    int
	size        int
	connections int
	cache       int
}

func TestCrowdWithAGlutton(t *testing.T) {
	for name, g := range map[string]glutton{
		"large files":       {packages: 200, size: MB, connections: 1},
		"more than fits":    {packages: 200, size: MB, connections: 1, cache: 50 * MB},
		"as many as Debian": {packages: 60_000, size: 4 * kB, connections: 1},
		"on 32 connections": {packages: 200, size: MB, connections: 32},
		"Debian on 32":      {packages: 60_000, size: 4 * kB, connections: 32},
	} {
		t.Run(name, g.try)
	}
}

func (g glutton) try(t *testing.T) {
	const rounds, each = 5, 10
	everything, modest := rig.Packages("bulk", g.packages, g.size), rig.Packages("modest", (2*rounds+1)*each, 200*kB)
	s := newSite(t, rig.Config{CacheMaxBytes: g.cache}, slices.Concat(everything, modest), 4, MB)
	lists := slices.Collect(slices.Chunk(modest, each))
	s.timeInstalls(lists[:1]) // gives the mirrors their scores
	alone := s.timeInstalls(lists[1 : 1+rounds])

	s.throttle(100 * kB) // so that the glutton has shown its whole list before much of it is fetched
	l, c := s.newLoad(), s.newClient()
	for share := range slices.Chunk(everything, (g.packages+g.connections-1)/g.connections) {
		l.workers.Go(func() {
			if err := c.download(l.ctx, s.repo.Current(), share); err != nil && l.ctx.Err() == nil {
				t.Logf("the glutton has failed: %v", err)
			}
		})
	}
	s.awaitFullQueue()
	s.throttle(MB)
	queued := s.metric("aptriever_fills")
	beside := s.timeInstalls(lists[1+rounds:])
	slowdown := beside.Seconds() / alone.Seconds()
	t.Logf("%.2f s alone, %.2f s beside %.0f queued downloads: %.1f times; peak memory %.0f MiB",
		alone.Seconds(), beside.Seconds(), queued, slowdown, s.peakMemory()/MiB)
	if log := s.complaints(); log != "" {
		t.Errorf("the daemon complained:\n%s", log)
	}
	if slowdown > mostSlowdown {
		t.Error("the small client is starved")
	}
}

// awaitFullQueue waits until the number of downloads has stopped growing.
func (s *site) awaitFullQueue() {
	for last, now := -1.0, 0.0; now > last; last, now = now, s.metric("aptriever_fills") {
		time.Sleep(2 * time.Second)
	}
}

// timeInstalls has one new client after another take a list, and gives their median time.
func (s *site) timeInstalls(lists [][]rig.Package) time.Duration {
	s.t.Helper()
	var times []time.Duration
	for _, list := range lists {
		began := time.Now()
		sure(s.t, s.newClient().install(s.t.Context(), list))
		times = append(times, time.Since(began))
	}
	return median(times)
}
