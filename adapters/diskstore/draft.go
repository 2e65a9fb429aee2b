package diskstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"

	"aptriever/domain/digest"
	"aptriever/domain/span"
	"aptriever/ports"
)

const (
	// unknownSize stands in for the size of a draft that may grow.
	unknownSize = math.MaxInt64
	// reserveFrom spares small files a system call: they are complete before anybody reads them.
	reserveFrom = 256 << 10
)

var (
	errCommitted = errors.New("the draft is committed")
	errPastEnd   = errors.New("write past the end of the draft")
)

// A draft is one sparse file. If it is resumable, a trailer follows its last byte until it is committed.
type draft struct {
	store     *Store
	space     string
	size      int64
	resumable bool

	mu        sync.RWMutex // writers share it, so that no byte changes once Commit has it
	file      lockedFile
	committed bool

	noteMu sync.Mutex // apart from mu, so that a Note does not hold up the writers
	keep   bool
}

// Resume opens the draft of a listed file. If someone else is writing that, it gives a temporary one.
func (s *Store) Resume(key ports.Key, size int64) (ports.Draft, span.Set, error) {
	if !validKey(key) || size < 0 {
		return nil, nil, fmt.Errorf("draft of %q with %d bytes: %w", key.Digest, size, fs.ErrInvalid)
	}
	file, err := s.lockDraft(key.Space, s.layout.resumable(key), os.O_CREATE)
	if errors.Is(err, ports.ErrInUse) {
		d, err := s.temporary(key.Space, size)
		return d, nil, err
	}
	if err != nil {
		return nil, nil, err
	}
	have, err := recoverSpans(file.File, size)
	d := &draft{store: s, space: key.Space, size: size, resumable: true, file: file, keep: len(have) > 0}
	if err == nil {
		err = d.reserve()
	}
	if err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return d, have, nil
}

// Begin opens a draft for a file whose digest is not known yet.
func (s *Store) Begin(space string, size int64) (ports.Draft, error) {
	if !validSpace(space) {
		return nil, fmt.Errorf("the name of a space is not hexadecimal: %w", fs.ErrInvalid)
	}
	if size < 0 {
		size = unknownSize
	}
	return s.temporary(space, size)
}

func (s *Store) temporary(space string, size int64) (ports.Draft, error) {
	file, err := s.lockDraft(space, s.layout.temporary(space), os.O_CREATE|os.O_EXCL)
	if errors.Is(err, ports.ErrInUse) { // a start-up took it for a leftover in the moment before it was locked
		return s.temporary(space, size)
	}
	if err != nil {
		return nil, err
	}
	d := &draft{store: s, space: space, size: size, file: file}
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

func (s *Store) lockDraft(space, path string, flag int) (file lockedFile, err error) {
	err = s.layout.create(space, path, func() (err error) {
		file, err = lock(path, flag, fileMode(space))
		return err
	})
	return file, err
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
	if d.size != unknownSize {
		if err := d.file.Truncate(d.size); err != nil {
			return err
		}
	}
	key := ports.Key{Space: d.space, Digest: sum}
	d.file.tryRename(d.store.layout.resumable(key)) // where Resume looks after a crash
	err := d.store.syncer.add(key, d.file)
	d.committed = err == nil
	return err
}

func (d *draft) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.committed || d.keep {
		return d.file.Close()
	}
	return errors.Join(d.file.remove(), d.file.Close())
}
