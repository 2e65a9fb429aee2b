// Package diskstore keeps files in a folder, under their digests.
//
//	v1/blobs/ab/SHA256-ab12...   whole, checked and synced
//	v1/drafts/SHA256-ab12...     being written, or committed and waiting to be synced
//	v1/drafts/tmp-...            the same, for a file that cannot be resumed
//	v1/private/SPACE/...         blobs and drafts again, for one set of credentials
//
// A file enters blobs only after it is synced, so whatever is there is right after any crash.
// Several processes may share the folder: a draft belongs to whoever holds its lock.
package diskstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/adapters/internal/draftfile"
	"aptriever/ports"
)

const (
	// closeWait bounds the exit. What is not synced by then is checked again by the next process.
	closeWait = 2 * time.Second
	// useResolution is how exact a file's time of last use is. Most hits so write nothing.
	useResolution = time.Hour
)

// A Store is a ports.Store.
type Store struct {
	layout  layout
	syncer  *syncer
	abandon context.CancelFunc
	workers sync.WaitGroup
}

// Open opens the store in dir, which it creates if need be. It takes no longer for a full store than for an empty one.
func Open(dir string) (*Store, error) {
	l, err := newLayout(dir)
	if err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	ctx, abandon := context.WithCancel(context.Background())
	s := &Store{layout: l, syncer: newSyncer(l), abandon: abandon}
	s.workers.Go(func() { s.syncer.run(ctx) })
	s.workers.Go(func() { l.removeLeftovers(ctx) })
	return s, nil
}

// Close syncs the committed files, for two seconds at most.
func (s *Store) Close() {
	defer s.abandon()
	s.syncer.close()
	done := make(chan struct{})
	go func() {
		s.workers.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(closeWait):
	}
}

// Sync syncs the committed files that wait for their batch, which shows them to other processes.
func (s *Store) Sync() { s.syncer.syncBatch(context.Background()) }

// Open opens a file, and marks it as used.
func (s *Store) Open(key ports.Key) (ports.Blob, error) { return s.open(key, true) }

// Inspect opens a file, and leaves its place in the order of eviction alone.
func (s *Store) Inspect(key ports.Key) (ports.Blob, error) { return s.open(key, false) }

func (s *Store) open(key ports.Key, use bool) (ports.Blob, error) {
	if !validKey(key) {
		return ports.Blob{}, fs.ErrNotExist
	}
	// Files move from the syncer to the blobs, so looking in that order misses none.
	if blob, err := s.syncer.find(key).open(); !errors.Is(err, fs.ErrNotExist) {
		return blob, err
	}
	return openBlob(s.layout.blob(key), use)
}

// Has reports whether Open would find a file.
func (s *Store) Has(key ports.Key) bool {
	return validKey(key) && (s.syncer.find(key).exists() || unix.Access(s.layout.blob(key), unix.F_OK) == nil)
}

// Remove deletes a file. Those who have it open can still read it.
func (s *Store) Remove(key ports.Key) error {
	if !validKey(key) {
		return fs.ErrNotExist
	}
	var draftErr error
	if !s.syncer.find(key).discard() {
		draftErr = draftfile.RemoveUnlessTaken(s.layout.resumable(key))
	}
	if err := os.Remove(s.layout.blob(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return draftErr
}

// openBlob is the whole cost of a cache hit. It avoids os.Open, whose attempt to
// register the file with the poller takes four more system calls.
func openBlob(path string, use bool) (ports.Blob, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EINTR) {
		return openBlob(path, use)
	}
	if err != nil {
		return ports.Blob{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		_ = unix.Close(fd)
		return ports.Blob{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if now := time.Now(); use && now.Sub(time.Unix(stat.Mtim.Unix())) > useResolution {
		_ = os.Chtimes(path, now, now) // a read-only disk still serves
	}
	return ports.Blob{File: os.NewFile(uintptr(fd), path), Size: stat.Size}, nil
}
