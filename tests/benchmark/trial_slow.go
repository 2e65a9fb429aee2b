package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

const bestMirror = "the best single mirror"

func (s *study) polar(ctx context.Context) []figure { return s.againstBest(ctx, 1/1.15, 1.03) }

func (s *study) lossy(ctx context.Context) []figure { return s.againstBest(ctx, 1.0/2, unpromised) }

func (s *study) againstBest(ctx context.Context, timeLimit, bytesLimit float64) []figure {
	cost := func(name string) effort {
		c := s.enter(name, name)
		return s.cost(ctx, c, func() float64 { return s.work(ctx, c, (*machine).updateAndFetch).whole() })
	}
	ours, theirs := cost(aptriever), cost(best)
	return []figure{
		timed("update and download", ours.seconds, theirs.seconds, bestMirror, timeLimit),
		weighed("bytes over the link", ours, theirs, bestMirror, bytesLimit),
	}
}

func (s *study) trickle(ctx context.Context) []figure {
	c := s.enter(aptriever, aptriever)
	var t timing
	var benches []string
	s.during(ctx, c, func(daemon) {
		benches = benchesDuring(ctx, func() { t = s.work(ctx, c, (*machine).updateAndFetch) })
	})
	return []figure{
		{What: "update and download, across the dropout", Value: t.whole(), Unit: "s", Limit: s.scenario.LimitSec},
		{What: "benched at any time", Value: float64(len(benches)), Unit: "mirrors", Limit: 0, Note: strings.Join(benches, "; ")},
	}
}

// benchesDuring names each mirror that aptriever shows as benched while f runs, with the reason.
func benchesDuring(ctx context.Context, f func()) []string {
	ctx, cancel := context.WithCancel(ctx)
	benches := map[string]string{}
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for snapshot := range snapshots(ctx) {
			for _, archive := range snapshot.Archives {
				for _, e := range archive.Endpoints {
					if !e.BenchedUntil.IsZero() {
						benches[e.Mirror] = e.Mirror + ": " + e.Trouble
					}
				}
			}
		}
	})
	f()
	cancel()
	watcher.Wait()
	return slices.Sorted(maps.Values(benches))
}

// steady takes loss and dropouts from a link, for figures that count bytes and not seconds.
func steady(s *scenario.Scenario) { s.Link.Loss, s.Link.OutageEvery = 0, 0 }

func (s *study) unchanged(ctx context.Context) []figure {
	s.rearrange(ctx, steady)
	s.offer(fourSuites(500, 500, 500, 500)...)
	f := figure{What: "an update with nothing new, both ways, per suite", Unit: "kB", Limit: 5}
	f.Value, f.Note = s.idleUpdate(ctx, aptriever), f.amount(s.idleUpdate(ctx, best))+" "+goingDirect
	return []figure{f}
}

// idleUpdate gives the kilobytes for each suite of a machine's second update.
func (s *study) idleUpdate(ctx context.Context, name string) float64 {
	var before, after world.Traffic
	t := s.once(ctx, s.enter(name, name), func(m *machine, ctx context.Context) {
		m.runUpdate(ctx)
		s.settle(ctx)
		if before = s.world.Traffic(); m.update != failed {
			m.runUpdate(ctx)
		}
		s.settle(ctx)
		after = s.world.Traffic()
	})
	if t.update == failed {
		return failed
	}
	return (after.ReceivedMB + after.SentMB - before.ReceivedMB - before.SentMB) * 1000 / float64(len(s.job.Suites))
}

// frugal gives every kind of prefetch its cue: a new release in LAN mode, and a serial client.
func (s *study) frugal(ctx context.Context) []figure {
	s.rearrange(ctx, steady)
	alpine := s.offerAlpine(ctx, 200, 8)
	suite := suiteOf("stable", uneven("tool", 6, 100))
	s.offer(suite)
	c := alpine.addTo(s.enter(aptriever, aptriever).inMode("lan"))
	var worked bool
	s.during(ctx, c, func(daemon) {
		worked = s.takeAndRenew(ctx, c, suite) && s.work(ctx, c, (*machine).runUpdate).update != failed &&
			alpine.install(daemonURL+"/"+scenario.Alpine) != failed
		s.settle(ctx)
	})
	return []figure{figure{What: "prefetched", Value: s.prefetched(c), Unit: "bytes", Limit: 0}.unless(!worked)}
}
