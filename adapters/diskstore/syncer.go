package diskstore

import (
	"context"
	"io/fs"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"aptriever/adapters/internal/draftfile"
	"aptriever/ports"
)

const (
	// syncDelay outlasts most apt commands' downloads, which then have the disk to themselves.
	syncDelay = 5 * time.Second
	// fullBatch cuts the delay short, as each waiting file holds a descriptor.
	fullBatch = 512
	// syncWidth files are synced at once, so that they share the file system's journal commits.
	syncWidth = 8
)

// A syncer turns committed drafts into blobs, in batches.
type syncer struct {
	layout  layout
	started chan struct{} // a batch has its first file
	full    chan struct{}
	closing chan struct{}

	syncing sync.Mutex // held for a whole batch

	mu     sync.RWMutex
	files  map[ports.Key]*unsynced
	batch  []*unsynced
	closed bool
}

func newSyncer(l layout) *syncer {
	return &syncer{
		layout:  l,
		started: make(chan struct{}, 1),
		full:    make(chan struct{}, 1),
		closing: make(chan struct{}),
		files:   map[ports.Key]*unsynced{},
	}
}

func (s *syncer) find(key ports.Key) *unsynced {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.files[key]
}

// add keeps a committed file, and its lock, until it is a blob.
func (s *syncer) add(key ports.Key, file draftfile.File) error {
	if s.find(key).exists() {
		return file.Remove() // the same bytes are waiting already
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	shared, err := file.Share()
	if err != nil {
		return err
	}
	s.files[key] = &unsynced{key: key, file: shared}
	s.batch = append(s.batch, s.files[key])
	switch len(s.batch) {
	case 1:
		signal(s.started)
	case fullBatch:
		signal(s.full)
	}
	return nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// close makes run sync its last batch and return.
func (s *syncer) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed = true
		close(s.closing)
	}
}

// run syncs until close. Once ctx ends, it leaves the remaining files among the drafts.
func (s *syncer) run(ctx context.Context) {
	for {
		select {
		case <-s.started:
			s.gather()
			s.syncBatch(ctx)
		case <-s.closing:
			s.syncBatch(ctx)
			return
		}
	}
}

func (s *syncer) gather() {
	select {
	case <-time.After(syncDelay):
	case <-s.full:
	case <-s.closing:
	}
}

func (s *syncer) syncBatch(ctx context.Context) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var group errgroup.Group
	group.SetLimit(syncWidth)
	for _, u := range s.takeBatch() {
		group.Go(func() error {
			if ctx.Err() == nil {
				u.settle(s.layout)
			}
			s.forget(u)
			return nil
		})
	}
	_ = group.Wait()
}

func (s *syncer) takeBatch() (batch []*unsynced) {
	s.mu.Lock()
	defer s.mu.Unlock()
	batch, s.batch = s.batch, nil
	return batch
}

func (s *syncer) forget(u *unsynced) {
	u.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[u.key] == u {
		delete(s.files, u.key)
	}
}
