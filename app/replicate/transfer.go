package replicate

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"aptriever/app/background"
	"aptriever/app/fetch"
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

// workers run so many tasks at once.
type workers struct{ group errgroup.Group }

func newWorkers(width int) *workers {
	w := &workers{}
	w.group.SetLimit(width)
	return w
}

// start waits for a free worker. It reports false, and starts nothing, once ctx has ended.
func (w *workers) start(ctx context.Context, task func()) bool {
	if ctx.Err() == nil {
		w.group.Go(func() error {
			task()
			return nil
		})
	}
	return ctx.Err() == nil
}

func (w *workers) Wait() { _ = w.group.Wait() }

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
	listed, whole := newWorkers(listedWidth), newWorkers(wholeWidth)
	defer listed.Wait()
	defer whole.Wait()
	for f := range r.plan.Fetch.All {
		switch {
		case !slices.Contains(roles, f.Role), r.DryRun && f.Unlikely, ctx.Err() != nil:
		case r.DryRun:
			r.took(f, staged{Receipt: f.Receipt})
		case f.Digest.IsZero() || f.Size < 0:
			whole.start(ctx, r.task(ctx, stop, up, f))
		default:
			listed.start(ctx, r.task(ctx, stop, up, f))
		}
	}
}

// task gives the work of fetching a file, which has its turn from now.
func (r *run) task(ctx context.Context, stop context.CancelCauseFunc, up upstream, f replica.File) func() {
	turn := r.client.Next()
	return func() {
		switch s, failure := up.obtain(ctx, f, turn); {
		case !failure.Failed():
			r.took(f, s)
		case ctx.Err() != nil:
		case failure.Cause == pool.Local && failure != fetch.ErrResized:
			stop(replica.Failure{Name: f.Name, Reason: failure.Error()})
		default:
			up.lacks(f, failure)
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
