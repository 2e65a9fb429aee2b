// Package draftfile is a file that is being written, for the adapters that keep files on disk.
package draftfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/span"
	"aptriever/ports"
)

const (
	// Life is how long an interrupted download is worth its space.
	Life = 7 * 24 * time.Hour
	// unknownSize stands in for the size of a draft that may grow.
	unknownSize = math.MaxInt64
	// reserveFrom spares small files a system call: they are complete before anybody reads them.
	reserveFrom = 256 << 10
)

var (
	errCommitted = errors.New("the draft is committed")
	errPastEnd   = errors.New("write past the end of the draft")
)

// An Accept is given a draft's file once that is whole. If it fails, so does Commit.
type Accept func(file *File, sum digest.Digest) error

// A draft is one sparse file. If it is resumable, a trailer follows its last byte until it is committed.
type draft struct {
	size      int64
	resumable bool
	accept    Accept

	mu        sync.RWMutex // writers share it, so that no byte changes once Commit has it
	file      File
	committed bool
	end       atomic.Int64 // of the last write

	noteMu sync.Mutex // apart from mu, so that a Note does not hold up the writers
	keep   bool
}

// Resume takes over a file as a draft that outlives Close, and gives the bytes that it seems to hold already.
func Resume(file File, size int64, accept Accept) (ports.Draft, span.Set, error) {
	have, err := recoverSpans(file.File, size)
	d := &draft{size: size, resumable: true, accept: accept, file: file, keep: len(have) > 0 || size == 0}
	if err == nil {
		err = d.reserve()
	}
	if err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return d, have, nil
}

// Begin takes over an empty file as a draft that Close deletes unless it is committed. A negative size is unknown.
func Begin(file File, size int64, accept Accept) (ports.Draft, error) {
	if size < 0 {
		size = unknownSize
	}
	d := &draft{size: size, accept: accept, file: file}
	if err := d.reserve(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *draft) reserve() error {
	if d.size < reserveFrom || d.size == unknownSize {
		return nil
	}
	return reserve(d.file.File, d.size)
}

// ReadAt never shows the trailer.
func (d *draft) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(d.file.File, 0, d.size).ReadAt(p, offset)
}

func (d *draft) WriteAt(p []byte, offset int64) (int, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.committed {
		return 0, errCommitted
	}
	if offset > d.size-int64(len(p)) {
		return 0, errPastEnd
	}
	d.end.Store(offset + int64(len(p)))
	return d.file.WriteAt(p, offset)
}

func (d *draft) Note(have span.Set) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.committed || !d.resumable {
		return nil
	}
	d.noteMu.Lock()
	defer d.noteMu.Unlock()
	d.keep = len(have) > 0
	return writeTrailer(d.file.File, d.size, have)
}

func (d *draft) Commit(sum digest.Digest) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.committed {
		return errCommitted
	}
	if sum.IsZero() {
		return fmt.Errorf("commit without a digest: %w", fs.ErrInvalid)
	}
	size := d.size
	if size == unknownSize {
		size = d.end.Load() // an earlier attempt may have got further
	}
	if err := d.file.Truncate(size); err != nil {
		return err
	}
	err := d.accept(&d.file, sum)
	d.committed = err == nil
	return err
}

func (d *draft) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.committed || d.keep {
		return d.file.Close()
	}
	return errors.Join(d.file.Remove(), d.file.Close())
}
