package diskstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"aptriever/adapters/internal/batch"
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
	queue   *batch.Queue[*unsynced]
	syncing sync.Mutex // held for a whole batch

	mu    sync.RWMutex
	files map[ports.Key]*unsynced // queued, or being synced
}

func newSyncer(l layout) *syncer {
	queue := batch.NewQueue[*unsynced](batch.Bounds{Delay: syncDelay, Enough: fullBatch})
	return &syncer{layout: l, queue: queue, files: map[ports.Key]*unsynced{}}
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
	shared, err := file.Share()
	if err != nil {
		return err
	}
	u := &unsynced{key: key, file: shared}
	s.mu.Lock() // first, or a batch could forget the file before it is known
	defer s.mu.Unlock()
	if err := s.queue.Add(u); err != nil {
		return errors.Join(err, shared.Close())
	}
	s.files[key] = u
	return nil
}

// close makes run sync its last batch and return.
func (s *syncer) close() { s.queue.Close() }

// run syncs until close. Once ctx ends, it leaves the remaining files among the drafts.
func (s *syncer) run(ctx context.Context) { s.queue.Run(func() { s.syncBatch(ctx) }) }

func (s *syncer) syncBatch(ctx context.Context) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var group errgroup.Group
	group.SetLimit(syncWidth)
	files := s.queue.Take()
	// Once all have their blocks, the first sync's commit of the journal covers the others.
	for _, u := range files {
		u.file.StartSync()
	}
	for _, u := range files {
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

func (s *syncer) forget(u *unsynced) {
	u.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[u.key] == u {
		delete(s.files, u.key)
	}
}
