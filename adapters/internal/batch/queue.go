// Package batch gathers work for the adapters that write to disk in the background.
package batch

import (
	"errors"
	"io/fs"
	"sync"
	"time"
)

// ErrFull means that a queue has reached its limit.
var ErrFull = errors.New("the queue is full")

// Bounds say when a batch is due, and how far it may grow.
type Bounds struct {
	Delay  time.Duration // after its first item
	Enough int           // so many items cut the delay short
	Limit  int           // 0: none
}

// A Queue holds the next batch. It has no timer while it is empty.
type Queue[T any] struct {
	bounds  Bounds
	started chan struct{} // the batch has its first item
	enough  chan struct{}
	closing chan struct{}

	mu     sync.Mutex
	items  []T
	closed bool
}

// NewQueue gives an empty queue.
func NewQueue[T any](bounds Bounds) *Queue[T] {
	return &Queue[T]{
		bounds:  bounds,
		started: make(chan struct{}, 1),
		enough:  make(chan struct{}, 1),
		closing: make(chan struct{}),
	}
}

// Add queues an item, or fails with ErrFull or fs.ErrClosed. It never waits.
func (q *Queue[T]) Add(item T) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return fs.ErrClosed
	case q.bounds.Limit > 0 && len(q.items) == q.bounds.Limit:
		return ErrFull
	}
	q.items = append(q.items, item)
	switch len(q.items) {
	case 1:
		signal(q.started)
	case q.bounds.Enough:
		signal(q.enough)
	}
	return nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Take empties the queue, whether or not its batch is due.
func (q *Queue[T]) Take() (items []T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	items, q.items = q.items, nil
	return items
}

// Run calls flush, which is to Take, whenever a batch is due, and for the last time after Close.
func (q *Queue[T]) Run(flush func()) {
	for {
		select {
		case <-q.started:
			q.gather()
			flush()
		case <-q.closing:
			flush()
			return
		}
	}
}

func (q *Queue[T]) gather() {
	select {
	case <-time.After(q.bounds.Delay):
	case <-q.enough:
	case <-q.closing:
	}
}

// Close refuses further items. It may be called again.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.closed = true
		close(q.closing)
	}
}
