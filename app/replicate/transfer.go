package replicate

import (
	"context"
	"sync"
	"time"

	"aptriever/app/background"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
)

const (
	// listedWidth files are wanted at once, which lets the scheduler fill every pipeline with small ones. Each holds a descriptor.
	listedWidth = 1024
	// wholeWidth files with no digest come at once, as each has a connection to itself.
	wholeWidth = 16
	// commitEvery lets many files share the syncs of one commit.
	commitEvery = time.Second
)

// A crew runs so many tasks at once.
type crew struct {
	slots chan struct{}
	sync.WaitGroup
}

func newCrew(width int) *crew { return &crew{slots: make(chan struct{}, width)} }

// start waits for a free slot, and reports false if ctx ended first.
func (c *crew) start(ctx context.Context, task func()) bool {
	select {
	case c.slots <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	c.Go(func() {
		defer func() { <-c.slots }()
		task()
	})
	return ctx.Err() == nil
}

// fetchAll fetches what the plan names, one role after another. It stops at the first failure of the disk.
func (r *run) fetchAll(ctx context.Context, up upstream) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.Expect(r.plan.Need)
	for _, roles := range [][]replica.Role{{replica.Payload, replica.Index}, {replica.Delta}, {replica.Side}} {
		r.commitDuring(ctx, func() { r.fetchRoles(ctx, stop, up, roles) })
	}
	return context.Cause(ctx)
}

func (r *run) fetchRoles(ctx context.Context, stop context.CancelCauseFunc, up upstream, roles []replica.Role) {
	listed, whole := newCrew(listedWidth), newCrew(wholeWidth)
	defer listed.Wait()
	defer whole.Wait()
	for f := range r.plan.Fetch.All {
		if f.Role != roles[0] && f.Role != roles[len(roles)-1] {
			continue
		}
		if r.DryRun {
			r.took(f, staged{Receipt: f.Receipt})
			continue
		}
		workers, turn := listed, r.client.Next()
		if f.Digest.IsZero() || f.Size < 0 {
			workers = whole
		}
		if !workers.start(ctx, func() {
			switch s, failure := up.obtain(ctx, f, turn); {
			case !failure.Failed():
				r.took(f, s)
			case ctx.Err() != nil:
			case failure.Cause == pool.Local:
				stop(replica.Failure{Name: f.Name, Reason: failure.Error()})
			default:
				up.lacks(f, failure)
			}
		}) {
			return
		}
	}
}

// commitDuring commits the files that some work brings, as they come.
func (r *run) commitDuring(ctx context.Context, work func()) {
	ctx, done := context.WithCancel(ctx)
	var committer sync.WaitGroup
	committer.Go(func() {
		for background.Sleep(ctx, r.Engine.Clock, commitEvery) {
			r.commitPending()
		}
	})
	work()
	done()
	committer.Wait()
	r.commitPending()
}
