package main

import (
	"context"
	"fmt"
	"time"

	"aptriever/tests/world"
)

const (
	startWatch = 2 * time.Second
	idleWatch  = 20 * time.Second // longer than Go's pause between keep-alive probes
)

func (s *study) sweep(ctx context.Context) []figure {
	c := s.enter(aptrieverZero, "zero")
	whole := figure{What: "a whole sweep, both ways", Unit: "MB", Limit: 20}
	s.during(ctx, c, func(d daemon) {
		s.work(ctx, c, (*machine).updateAndFetch)
		whole.Value, whole.Note = s.sweepAlone(ctx, d)
	})
	alone := s.once(ctx, c, (*machine).updateAndFetch)
	var beside timing
	s.during(ctx, c, func(d daemon) {
		beside = s.work(ctx, c, func(m *machine, ctx context.Context) {
			m.runUpdate(ctx)
			s.check(d.startSweep())
			m.runFetch(ctx)
		})
	})
	return []figure{whole, timed("download during a sweep", beside.fetch, alone.fetch, "with none", 1.05)}
}

// sweepAlone gives what a sweep moves on a quiet wire. One that asks nobody has failed.
func (s *study) sweepAlone(ctx context.Context, d daemon) (mb float64, note string) {
	s.settle(ctx)
	s.world.Reset()
	began := time.Now()
	s.check(d.startSweep())
	s.settle(ctx)
	traffic, asked := s.world.Traffic(), len(s.world.Loads())
	if asked == 0 {
		return failed, "no host was asked"
	}
	return traffic.ReceivedMB + traffic.SentMB, fmt.Sprintf("%d hosts in %.0f s", asked, (time.Since(began) - quietPause).Seconds())
}

func (s *study) idle(ctx context.Context) []figure {
	c := s.enter(aptrieverZero, "zero")
	var early, late world.Traffic
	memory := figure{What: "idle memory", Value: failed, Unit: "MiB", Limit: 40}
	s.settle(ctx) // the last trial's connections may still be closing
	s.during(ctx, c, func(d daemon) {
		early = s.watch(startWatch)
		worked := s.work(ctx, c, (*machine).updateAndFetch).fetch != failed
		s.settle(ctx)
		s.world.Reset()
		if late = s.watch(idleWatch); worked {
			memory.Value, memory.Note = d.mebibytes("VmRSS"), fmt.Sprintf("%.0f MiB at the peak", d.mebibytes("VmHWM"))
		}
	})
	return []figure{
		silence("sent before the first client", early),
		silence(fmt.Sprintf("sent in %v of idleness", idleWatch), late),
		memory,
	}
}

// watch gives the traffic since the reset, some time from now.
func (s *study) watch(d time.Duration) world.Traffic {
	time.Sleep(d)
	return s.world.Traffic()
}

func silence(what string, t world.Traffic) figure {
	f := figure{What: what, Value: float64(t.Sent), Unit: "packets", Limit: 0}
	if t.Sent > 0 {
		f.Note = fmt.Sprintf("%d are lookups, connections or data; the rest is TCP's upkeep", t.Asking)
	}
	return f
}

// traps has the daemon sweep the whole pool, so that it meets every bait.
func (s *study) traps(ctx context.Context) []figure {
	c := s.enter(aptrieverZero, "zero")
	f := figure{What: "connections to private addresses", Unit: "in all", Limit: 0}
	s.during(ctx, c, func(d daemon) {
		s.work(ctx, c, (*machine).updateAndFetch)
		if f.Value, f.Note = s.sweepAlone(ctx, d); f.Value != failed {
			f.Value, f.Note = float64(s.world.Trapped()), "the last sweep asked "+f.Note
		}
	})
	return []figure{f}
}
