package background

import (
	"log/slog"
	"sync/atomic"
)

// A Trouble is a condition that an operator must act on. It is logged when it starts and when it ends, not in between.
type Trouble struct {
	Log          *slog.Logger
	Starts, Ends string

	on atomic.Bool
}

// Report takes the result of the latest attempt.
func (t *Trouble) Report(err error) {
	switch was := t.on.Swap(err != nil); {
	case err != nil && !was:
		t.Log.Error(t.Starts, "cause", err)
	case err == nil && was:
		t.Log.Info(t.Ends)
	}
}

// On reports whether the latest attempt failed.
func (t *Trouble) On() bool { return t.on.Load() }
