package fetch

import (
	"context"

	"aptriever/domain/schedule"
	"aptriever/domain/span"
)

func (e *Engine) startRecall(f *listedFill) {
	ctx, cancel := context.WithCancel(e.group.Context())
	trusted := f.trusted.Swap(0)
	f.stopRecall = cancel
	f.retain()
	e.group.Go(func(context.Context) {
		defer f.Release()
		e.recall(ctx, f, trusted)
	})
}

// recall fills a draft from the fleet's bucket. To the scheduler those are bytes from an earlier run: it has
// them checked, and asks mirrors for what is missing or wrong.
func (e *Engine) recall(ctx context.Context, f *listedFill, trusted int64) {
	to := &appender{fill: f}
	if e.Fleet.Recall(ctx, f.Listing, to); to.err != nil {
		e.step(schedule.Abandoned{File: f.id, Failure: DiskFailure(to.err)})
	}
	if f.recalled.Store(to.at); to.at == 0 {
		f.trusted.Store(trusted)
	}
	e.step(schedule.Recalled{File: f.id, Bytes: span.Span{To: to.at}})
}

// share offers the fleet a file that needed mirrors, which also replaces a bad copy in the bucket.
func (e *Engine) share(f *listedFill, c schedule.Finish) {
	if f.stopRecall != nil {
		f.stopRecall()
	}
	if c.Report == nil {
		return
	}
	if c.Report.Shared = f.recalled.Load(); !c.Failure.Failed() && c.Report.Received > 0 {
		e.Fleet.Offer(f.stored)
	}
}

// An appender writes a fill from its start. It keeps the disk's error from the bucket, which is not at fault.
type appender struct {
	fill *listedFill
	at   int64
	err  error
}

func (a *appender) Write(p []byte) (int, error) {
	if a.err == nil {
		_, a.err = a.fill.write(p, a.at)
		a.at += int64(len(p))
	}
	return len(p), nil
}
