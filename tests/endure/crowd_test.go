package endure_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"aptriever/tests/rig"
)

const (
	crowdSize   = 1000
	crowdMemory = 200 * MiB
	// crowdWaste allows for the duplicates with which the scheduler ends a download.
	crowdWaste = 1.1
)

// Everybody wants the kernel, which is large enough to be read along while it comes.
var kernel = rig.Package{Name: "kernel", Size: 5 * MB}

func TestCrowd(t *testing.T) {
	others := assorted(300, 500*kB)
	s := newSite(t, rig.Config{}, append(others, kernel), 4, MB)
	lists := make([][]rig.Package, crowdSize)
	for i := range lists {
		lists[i] = append(some(others, 8), others[i%len(others)], kernel)
	}

	s.stampede("cold", lists)
	s.expectFetchedOnce()
	s.stampede("warm", lists)
	if again := s.fetched(); again > 0 {
		t.Errorf("the warm crowd cost the mirrors %d bytes", again)
	}
	if s.peakMemory() > crowdMemory {
		t.Errorf("the daemon took more than %d MiB", crowdMemory/MiB)
	}
	s.expectNoWrongByte()
	t.Logf("%v; %d files verified", &s.tally, s.verify())
}

// stampede starts a client for each list, all at once and with no retries. Three in twenty are nuisances.
func (s *site) stampede(name string, lists [][]rig.Package) {
	var sound sync.WaitGroup
	var failed atomic.Int64
	nuisances, began := s.newLoad(), time.Now()
	for i, list := range lists {
		c := s.newClient()
		if pace := nuisance(i); pace != nil {
			c.pace = pace
			nuisances.workers.Go(func() { _ = c.install(nuisances.ctx, list) })
			continue
		}
		sound.Go(func() {
			if err := c.install(s.t.Context(), list); err != nil && failed.Add(1) <= 5 {
				s.t.Errorf("%s: a client failed: %v", name, err)
			}
		})
	}
	sound.Wait()
	s.t.Logf("%s: %d failed, in %.1f s; peak memory %.0f MiB", name, failed.Load(), time.Since(began).Seconds(), s.peakMemory()/MiB)
	nuisances.stop()
}

// nuisance gives the pace of a client that, somewhere in its download, slows down, stalls or vanishes. Most get nil.
func nuisance(i int) func(context.Context) error {
	misbehave := map[int]func(context.Context) error{
		0: func(ctx context.Context) error { pause(ctx, 200*time.Millisecond); return ctx.Err() },
		1: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
		2: func(context.Context) error { return errors.New("vanished") },
	}[i%20]
	if misbehave == nil {
		return nil
	}
	reads := 0
	return func(ctx context.Context) error {
		if reads++; reads > 3+i/10 {
			return misbehave(ctx)
		}
		return nil
	}
}

func (c *client) install(ctx context.Context, packages []rig.Package) error {
	g, err := c.update(ctx)
	if err != nil {
		return err
	}
	return c.download(ctx, g, packages)
}

func (s *site) expectFetchedOnce() {
	s.t.Helper()
	g, size := s.repo.Current(), 0
	for _, p := range g.Packages {
		size += len(g.File(s.repo.Path(p)))
	}
	time.Sleep(time.Second) // for the events
	fills := len(s.daemon.Events(rig.Event{Kind: "fill", Path: ".deb", Outcome: "ok"}))
	ratio := float64(s.fetched()) / float64(size)
	s.t.Logf("%d fills for %d packages; the mirrors sent %.3f times their size", fills, len(g.Packages), ratio)
	if fills != len(g.Packages) || ratio > crowdWaste {
		s.t.Error("files were fetched more than once")
	}
}
