package main

import (
	"context"
	"fmt"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

const (
	localMirror = "a local mirror"

	// yieldMbit makes the link the limit, which is where a prefetch can be in the way.
	yieldMbit = 100
)

// fourSuites gives a distribution's suites, whose indexes list so many packages each.
func fourSuites(sizes ...int) (suites []world.Suite) {
	for i, name := range []string{"lab", "lab-updates", "lab-security", "lab-backports"} {
		suite := suiteOf(name, nil)
		suite.Filler = sizes[i]
		suites = append(suites, suite)
	}
	return suites
}

func (s *study) laterUpdate(ctx context.Context) []figure {
	suites := fourSuites(40_000, 5000, 4000, 500)
	s.offer(suites...)
	localSame, localNew := s.laterUpdates(ctx, local, suites[1:])
	same, changed := s.laterUpdates(ctx, aptriever, suites[1:])
	rtt := s.scenario.Mirrors[s.scenario.Best].RTT / 1000
	extra := figure{What: "later update of four suites with nothing new, over " + localMirror, Unit: "round trips", Limit: 1.5,
		Value: max(0, same-localSame) / rtt, Note: fmt.Sprintf("%.2f s against %.2f s", same, localSame)}
	return []figure{
		extra.unless(same == failed || localSame == failed),
		timed("later update with new releases of all but the base suite", changed, localNew, localMirror, 1.3),
	}
}

// laterUpdates times a machine's second update, and a third after some suites have changed, which it then undoes.
func (s *study) laterUpdates(ctx context.Context, name string, changing []world.Suite) (same, changed float64) {
	s.once(ctx, s.enter(name, name), func(m *machine, ctx context.Context) {
		m.runUpdate(ctx)
		s.settle(ctx)
		same = m.time(ctx, "apt-get", "update")
		for _, suite := range changing {
			s.check(s.world.Publish(renewed(suite)))
		}
		changed = m.time(ctx, "apt-get", "update")
	})
	for _, suite := range changing {
		s.check(s.world.Publish(suite))
	}
	return same, changed
}

func (s *study) keepWarm(ctx context.Context) []figure {
	suite := suiteOf("warm", uneven("tool", 60, 1000))
	s.offer(suite)
	c := s.enter(aptriever, aptriever).inMode("lan")
	ours := timing{fetch: failed}
	s.during(ctx, c, func(daemon) {
		if s.takeAndRenew(ctx, c, suite) {
			ours = s.work(ctx, c, func(m *machine, ctx context.Context) {
				m.runUpdate(ctx)
				s.settle(ctx)
				m.runFetch(ctx)
			})
		}
	})
	floor := s.once(ctx, s.enter(local, local), (*machine).updateAndFetch)
	f := timed("download of 60 upgrades after keep-warm", ours.fetch, floor.fetch, localMirror, 1.15)
	f.Note = fmt.Sprintf("%.0f of %.0f MB were prefetched", s.prefetched(c)/1e6, float64(s.job.bytes())/1e6)
	return []figure{f}
}

// takeAndRenew has a machine take all of the offered suite, and then offers its next release.
func (s *study) takeAndRenew(ctx context.Context, c contender, suite world.Suite) (worked bool) {
	worked = s.work(ctx, c, (*machine).updateAndFetch).fetch != failed
	s.offer(renewed(suite))
	return worked
}

// yield has a client want other packages than those that its update sets warming. A laptop warms nothing.
func (s *study) yield(ctx context.Context) []figure {
	s.rearrange(ctx, func(to *scenario.Scenario) { to.Link.Mbit = yieldMbit })
	alone, _ := s.fetchBesideWarming(ctx, "laptop")
	beside, mb := s.fetchBesideWarming(ctx, "lan")
	f := timed("download during a prefetch", beside, alone, "with none", 1.03).unless(mb == 0)
	f.Note = fmt.Sprintf("%.1f MB were prefetched", mb)
	return []figure{f}
}

func (s *study) fetchBesideWarming(ctx context.Context, mode string) (seconds, prefetchedMB float64) {
	taken, wanted := suiteOf("taken", uneven("taken", 30, 1000)), suiteOf("wanted", uneven("wanted", 30, 1000))
	s.offer(taken, wanted)
	c := s.enter(aptriever, mode).inMode(mode)
	seconds = failed
	s.during(ctx, c, func(daemon) {
		if s.takeAndRenew(ctx, c, taken) {
			s.job = installing(wanted.AMD64, wanted, taken)
			seconds = s.work(ctx, c, (*machine).updateAndFetch).fetch
		}
	})
	return seconds, s.prefetched(c) / 1e6
}
