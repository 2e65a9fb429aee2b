// Package background owns the goroutines that outlive a request.
package background

import (
	"context"
	"sync"
)

// A Group is goroutines that end together.
type Group struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.RWMutex
	running sync.WaitGroup
}

// NewGroup makes a group that is open for work.
func NewGroup() *Group {
	ctx, cancel := context.WithCancel(context.Background())
	return &Group{ctx: ctx, cancel: cancel}
}

// Context ends when the group is closed.
func (g *Group) Context() context.Context { return g.ctx }

// Go runs work in a goroutine of its own, unless the group is closed.
func (g *Group) Go(work func(ctx context.Context)) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.ctx.Err() == nil {
		g.running.Go(func() { work(g.ctx) })
	}
}

// Close tells the goroutines to end, and waits for them.
func (g *Group) Close() {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	g.running.Wait()
}
