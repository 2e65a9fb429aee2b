package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"aptriever/app/archive"
	"aptriever/app/background"
	"aptriever/ports"
)

const (
	// patience outlasts the few seconds for which a daemon holds a file that it has just fetched.
	patience   = 8 * time.Second
	retryPause = 100 * time.Millisecond
)

// Clean removes every file, and the tables and receipts that describe them. Releases and scores stay.
func (c *Chores) Clean(ctx context.Context) *Report {
	r := &removal{Chores: c}
	r.report.note(c.forEach(ctx, r.remove))
	r.retry(ctx)
	for _, name := range c.Archives.TableNames() {
		if err := c.Archives.Notes.Delete(name); !errors.Is(err, fs.ErrNotExist) {
			r.report.note(err)
		}
	}
	c.Archives.Engine.TidyReceipts(ctx)
	return &r.report
}

// Purge removes what is kept for one path. A release takes its watermark with it.
func (c *Chores) Purge(ctx context.Context, traces archive.Traces) *Report {
	r := &removal{Chores: c}
	for _, key := range traces.Files {
		r.remove(ports.Item{Key: key})
	}
	r.retry(ctx)
	for _, name := range traces.Releases {
		if err := c.State.Delete(name); err != nil {
			r.report.note(err)
		} else {
			r.report.Releases++
		}
	}
	return &r.report
}

// A removal comes back to the files that a daemon is still writing.
type removal struct {
	*Chores
	report Report

	mu    sync.Mutex
	inUse []ports.Item
}

func (r *removal) remove(item ports.Item) {
	if item.Size == 0 {
		item.Size = r.sizeOf(item.Key)
	}
	switch err := r.Store.Remove(item.Key); {
	case err == nil:
		r.report.count(&r.report.Removed, item.Size)
	case errors.Is(err, ports.ErrInUse):
		r.mu.Lock()
		defer r.mu.Unlock()
		r.inUse = append(r.inUse, item)
	case !errors.Is(err, fs.ErrNotExist):
		r.report.note(err)
	}
}

func (r *removal) sizeOf(key ports.Key) int64 {
	blob, err := r.Store.Inspect(key)
	if err != nil {
		return 0
	}
	defer blob.Close()
	return blob.Size
}

func (r *removal) retry(ctx context.Context) {
	for waited := time.Duration(0); len(r.inUse) > 0 && waited < patience && background.Sleep(ctx, r.Clock, retryPause); waited += retryPause {
		again := r.inUse
		r.inUse = nil
		for _, item := range again {
			r.remove(item)
		}
	}
	for _, item := range r.inUse {
		r.report.note(fmt.Errorf("%s: %w", item.Digest, ports.ErrInUse))
	}
}
