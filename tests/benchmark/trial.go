package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// A trial measures some figures. It begins with nothing learned, so it can run alone.
type trial struct {
	name string
	run  func(*study, context.Context) []figure
}

// trials has the traps last, so that their count covers all that ran.
var trials = []trial{
	{"first", (*study).first},
	{"run", (*study).firstByRun},
	{"restart", (*study).restart},
	{"move", (*study).move},
	{"providers", (*study).providers},
	{"sweep", (*study).sweep},
	{"idle", (*study).idle},
	{"fresh", (*study).fresh},
	{"traps", (*study).traps},
}

func trialNames() (names []string) {
	for _, t := range trials {
		names = append(names, t.name)
	}
	return names
}

// A study is one round of one trial. It keeps the first error of the bench and does nothing
// after it, so that a trial reads as its plan.
type study struct {
	bench                       // a copy, as a trial may rearrange the scenario
	baselines map[string]timing // shared by the trials of a round
	err       error
}

// runTrials measures the chosen figures in a world.
func (b *bench) runTrials(ctx context.Context) ([]figure, error) {
	rounds := make([][]figure, b.opts.runs)
	for round := range rounds {
		baselines := map[string]timing{}
		for _, t := range trials {
			if !slices.Contains(b.opts.trials, t.name) {
				continue
			}
			figures, err := b.runTrial(ctx, t, round, baselines)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.name, err)
			}
			rounds[round] = append(rounds[round], figures...)
		}
	}
	return typical(rounds), nil
}

// runTrial shows its figures at once, as the table comes only after minutes.
func (b *bench) runTrial(ctx context.Context, t trial, round int, baselines map[string]timing) ([]figure, error) {
	s := &study{bench: *b, baselines: baselines}
	s.dir = filepath.Join(b.dir, fmt.Sprintf("%s-%d", t.name, round))
	s.arrange(ctx, b.scenario)
	figures := t.run(s, ctx)
	if s.err != nil {
		return nil, s.err
	}
	for _, f := range figures {
		log.Print(t.name, ": ", strings.Join(f.cells(), " | "))
	}
	return figures, nil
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
