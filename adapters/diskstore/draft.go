package diskstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/digest"
	"aptriever/domain/span"
	"aptriever/ports"
)

// Resume opens the draft of a listed file. If someone else is writing that, it gives a temporary one.
func (s *Store) Resume(key ports.Key, size int64) (ports.Draft, span.Set, error) {
	if !validKey(key) || size < 0 {
		return nil, nil, fmt.Errorf("draft of %q with %d bytes: %w", key.Digest, size, fs.ErrInvalid)
	}
	file, err := s.lockDraft(key.Space, s.layout.resumable(key), os.O_CREATE)
	if errors.Is(err, ports.ErrInUse) {
		d, err := s.Begin(key.Space, size)
		return d, nil, err
	}
	if err != nil {
		return nil, nil, err
	}
	return draftfile.Resume(file, size, s.acceptInto(key.Space))
}

// Begin opens a draft for a file whose digest is not known yet.
func (s *Store) Begin(space string, size int64) (ports.Draft, error) {
	if !validSpace(space) {
		return nil, fmt.Errorf("the name of a space is not hexadecimal: %w", fs.ErrInvalid)
	}
	file, err := s.lockDraft(space, s.layout.temporary(space), os.O_CREATE|os.O_EXCL)
	if errors.Is(err, ports.ErrInUse) { // a start-up took it for a leftover in the moment before it was locked
		return s.Begin(space, size)
	}
	if err != nil {
		return nil, err
	}
	return draftfile.Begin(file, size, s.acceptInto(space))
}

func (s *Store) lockDraft(space, path string, flag int) (file draftfile.File, err error) {
	err = s.layout.create(space, path, func() (err error) {
		file, err = draftfile.Lock(path, flag, fileMode(space))
		return err
	})
	return file, err
}

func (s *Store) acceptInto(space string) draftfile.Accept {
	return func(file *draftfile.File, sum digest.Digest) error {
		key := ports.Key{Space: space, Digest: sum}
		file.TryRename(s.layout.resumable(key)) // where Resume looks after a crash
		return s.syncer.add(key, *file)
	}
}
