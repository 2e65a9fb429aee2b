package main

import (
	"context"
	"errors"
	"log"
	"path/filepath"
	"slices"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

// A study is one round of one trial. It keeps the first error of the bench and does nothing
// after it, so that a trial reads as its plan.
type study struct {
	bench                       // a copy, as a trial may rearrange the scenario
	baselines map[string]timing // shared by the trials of a round
	err       error
}

func (s *study) check(errs ...error) {
	if s.err == nil {
		s.err = errors.Join(errs...)
	}
}

func (s *study) arrange(ctx context.Context, to *scenario.Scenario) {
	s.scenario = to
	s.check(s.world.Arrange(ctx, to))
}

// rearrange changes a copy of the scenario.
func (s *study) rearrange(ctx context.Context, change func(*scenario.Scenario)) {
	changed := *s.scenario
	changed.Mirrors = slices.Clone(changed.Mirrors)
	change(&changed)
	s.arrange(ctx, &changed)
}

// offer publishes generated suites, which become the sources of new machines. The job is to install all of the first.
func (s *study) offer(suites ...world.Suite) {
	for _, suite := range suites {
		s.check(s.world.Publish(suite))
	}
	lean := *s.scenario
	lean.Work = scenario.Work{Lean: true}
	s.scenario, s.corpus, s.job = &lean, newCorpus(s.world.Root()), installing(suites[0].AMD64, suites...)
}

// sized gives an amount of generated work, as -shrink leaves it.
func (s *study) sized(full int) int { return max(1, full/s.opts.shrink) }

// enter gives a contender with nothing learned. Its folder holds its events.
func (s *study) enter(name, folder string) contender {
	return s.contender(name, filepath.Join(s.dir, folder))
}

// during runs f while the contender's daemon does. Its state is kept for the next time, and its cache is not.
func (s *study) during(ctx context.Context, c contender, f func(daemon)) {
	if s.err != nil {
		return
	}
	d, err := s.start(ctx, c)
	if s.check(err); err != nil {
		return
	}
	f(d)
	d.stop()
	s.check(c.emptyCache(), ctx.Err())
}

// work lets a new machine work through a contender that is running.
func (s *study) work(ctx context.Context, c contender, f func(*machine, context.Context)) timing {
	t, err := s.timeMachine(ctx, c, f)
	s.check(err)
	return t
}

// once starts a contender for one machine's work.
func (s *study) once(ctx context.Context, c contender, f func(*machine, context.Context)) (t timing) {
	s.during(ctx, c, func(daemon) { t = s.work(ctx, c, f) })
	return t
}

// An effort is what some work took: seconds or failed, and megabytes over the link.
type effort struct{ seconds, mb float64 }

// cost starts a contender for some work, which gives its seconds.
func (s *study) cost(ctx context.Context, c contender, work func() float64) (e effort) {
	s.during(ctx, c, func(daemon) { e = effort{work(), s.world.Traffic().ReceivedMB} })
	return e
}

// learn is one update and download, after which the daemon may finish what they set off.
func (s *study) learn(ctx context.Context, c contender) (t timing) {
	s.during(ctx, c, func(daemon) {
		t = s.work(ctx, c, (*machine).updateAndFetch)
		s.settle(ctx)
	})
	return t
}

// withScores times the download of a contender's second run.
func (s *study) withScores(ctx context.Context, c contender) float64 {
	s.learn(ctx, c)
	return s.once(ctx, c, (*machine).updateAndFetch).fetch
}

const (
	quietPause  = 2500 * time.Millisecond // longer than the first pauses between calls to a dead mirror
	settleLimit = 90 * time.Second
)

// settle waits for the wire to fall silent.
func (s *study) settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	if errors.Is(s.world.AwaitQuiet(ctx, quietPause), context.DeadlineExceeded) {
		log.Printf("the site still sends, %v after its client ended", settleLimit)
	}
}
