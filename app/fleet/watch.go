package fleet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"aptriever/domain/share"
)

// A watch cancels a call to the bucket that falls behind. Its Write counts what has come.
type watch struct {
	fleet    *Fleet
	cancel   context.CancelCauseFunc
	deadline time.Time
	stop     func() bool
}

// watched makes a call under a watch. That the bucket lacks something is no error.
func (f *Fleet) watched(ctx context.Context, call func(context.Context, *watch) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w := &watch{fleet: f, cancel: cancel}
	w.until(f.clock.Now().Add(share.Patience))
	err := call(ctx, w)
	if w.stop(); err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (w *watch) until(deadline time.Time) {
	clock := w.fleet.clock
	w.deadline, w.stop = deadline, clock.AfterFunc(deadline.Sub(clock.Now()), func() { w.cancel(errSlow) })
}

func (w *watch) Write(p []byte) (int, error) {
	w.stop()
	w.until(share.Deadline(w.fleet.clock.Now(), w.deadline, len(p), len(w.fleet.slots)-1))
	return len(p), nil
}

func (f *Fleet) rest() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.health.Rest()
}
