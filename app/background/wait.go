package background

import (
	"context"
	"time"

	"aptriever/ports"
)

// A Signal wakes all who wait for a change. Its owner's lock guards it.
type Signal struct{ waiting chan struct{} }

// Next gives a channel that is closed at the next Raise.
func (s *Signal) Next() <-chan struct{} {
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

// Raise wakes those who wait.
func (s *Signal) Raise() {
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}

// After gives a channel that is closed after d, unless stop is called first.
func After(clock ports.Clock, d time.Duration) (elapsed <-chan struct{}, stop func() bool) {
	c := make(chan struct{})
	return c, clock.AfterFunc(d, func() { close(c) })
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, clock ports.Clock, d time.Duration) bool {
	elapsed, stop := After(clock, d)
	defer stop()
	return Await(ctx, elapsed)
}

// Await waits for a channel, and reports false if ctx ended first.
func Await(ctx context.Context, c <-chan struct{}) bool {
	if Done(c) {
		return true
	}
	select {
	case <-c:
		return true
	case <-ctx.Done():
		return false
	}
}

// Done reports whether a channel is closed.
func Done(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
