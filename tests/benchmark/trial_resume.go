package main

import (
	"context"
	"fmt"
	"time"

	"aptriever/tests/rig"
)

const resumedSize = 1_500_000

func (s *study) resume(ctx context.Context) []figure {
	s.rearrange(ctx, steady)
	s.offer(suiteOf("stable", []rig.Package{{Name: "large", Size: resumedSize}}))
	return []figure{
		s.interrupted(ctx, "cut", "the connections are cut", func(contender, daemon) daemon {
			s.world.Sever()
			return daemon{}
		}),
		s.interrupted(ctx, "interrupted", "SIGINT and a restart", func(c contender, d daemon) daemon {
			return s.replace(ctx, c, d)
		}),
		s.interrupted(ctx, "killed", "kill -9 and a restart", func(c contender, d daemon) daemon {
			d.kill()
			return s.replace(ctx, c, d)
		}),
	}
}

// interrupted counts what TCP at the site took beyond the file's size, so HTTP's headers too, and not what
// was lost on its way. The interruption gives the daemon that it has started, if any.
func (s *study) interrupted(ctx context.Context, folder, how string, interrupt func(contender, daemon) daemon) figure {
	c := s.enter(aptriever, folder)
	f := figure{What: "fetched again after " + how, Unit: "KiB", Limit: 64}
	var t timing
	s.during(ctx, c, func(d daemon) {
		t = s.work(ctx, c, func(m *machine, ctx context.Context) {
			m.runUpdate(ctx)
			before := s.world.Traffic().Taken
			done := s.fetchUntil(ctx, m, before+resumedSize/2)
			defer interrupt(c, d).stop()
			began := time.Now()
			if <-done; m.fetch == failed {
				m.runFetch(ctx)
				f.Note = "apt had to be run again; "
			}
			f.Value = float64(s.world.Traffic().Taken-before-int(s.job.bytes())) / 1024
			f.Note += fmt.Sprintf("the second half took %.0f s", time.Since(began).Seconds())
		})
	})
	return f.unless(t.fetch == failed)
}

// fetchUntil starts a download, and returns when the site has taken so many bytes, or it has ended.
func (s *study) fetchUntil(ctx context.Context, m *machine, taken int) <-chan struct{} {
	running, end := context.WithCancel(context.Background())
	go func() {
		defer end()
		m.runFetch(ctx)
	}()
	for running.Err() == nil && s.world.Traffic().Taken < taken {
		time.Sleep(10 * time.Millisecond)
	}
	return running.Done()
}

// replace restarts a daemon, with its cache and with no reset of the wire.
func (s *study) replace(ctx context.Context, c contender, old daemon) daemon {
	old.stop()
	d, err := startDaemon(ctx, c)
	s.check(err)
	return d
}
