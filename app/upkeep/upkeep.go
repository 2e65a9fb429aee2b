// Package upkeep does the operator's chores on the store, whether or not a daemon is using it.
package upkeep

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"aptriever/app/archive"
	"aptriever/domain/space"
	"aptriever/ports"
)

// workers hash at once. They keep a fast disk busy, and leave a server's other processors to its daemon.
const workers = 4

// A Store can also be told to show what has been committed to other processes.
type Store interface {
	ports.Store
	Sync()
}

// Progress hears how far a chore is, in bytes. Add may be called from many goroutines.
type Progress interface {
	Expect(total int64)
	Add(done int64)
}

// Chores has one method for each chore.
type Chores struct {
	Store    Store
	State    ports.State
	Archives *archive.Registry
	Space    space.Policy
	Clock    ports.Clock
	Progress Progress
}

// A Count is of files.
type Count struct {
	Files int64 `json:"files"`
	Bytes int64 `json:"bytes"`
}

// A Report says what a chore has done.
type Report struct {
	Added    Count    `json:"added"`
	Kept     Count    `json:"kept"` // found right, or there already
	Removed  Count    `json:"removed"`
	Releases int      `json:"releases_forgotten"`
	Skipped  int      `json:"skipped"`
	Reasons  []string `json:"reasons,omitempty"` // for the first few that were skipped

	mu sync.Mutex
}

const mostReasons = 10

func (r *Report) count(c *Count, size int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.Files++
	c.Bytes += size
}

// note counts something as skipped if there is an error.
func (r *Report) note(err error) {
	if err == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Skipped++; r.Skipped <= mostReasons {
		r.Reasons = append(r.Reasons, err.Error())
	}
}

// used gives the size of the store. What cannot be read is left to the chore to report.
func (c *Chores) used(ctx context.Context) (bytes int64) {
	_ = c.Store.Walk(func(item ports.Item) bool {
		bytes += item.Size
		return ctx.Err() == nil
	})
	return bytes
}

// forEach visits the whole store, a few files at once.
func (c *Chores) forEach(ctx context.Context, visit func(ports.Item)) error {
	c.Progress.Expect(c.used(ctx))
	var group errgroup.Group
	group.SetLimit(workers)
	err := c.Store.Walk(func(item ports.Item) bool {
		group.Go(func() error {
			visit(item)
			c.Progress.Add(item.Size)
			return nil
		})
		return ctx.Err() == nil
	})
	return cmp.Or(group.Wait(), err)
}
