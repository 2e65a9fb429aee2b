package apk

import (
	"archive/tar"
	"fmt"
	"io"
)

// A tarball reads a tar archive up to a limit. That holds for its bytes, of which extended headers can be
// any number, and for the sizes that its entries declare, as a sparse one's holes take no bytes.
type tarball struct {
	*tar.Reader
	plain    *meter
	declared int64
}

func newTarball(plain io.Reader, limit int64) *tarball {
	m := &meter{source: plain, limit: limit}
	return &tarball{Reader: tar.NewReader(m), plain: m}
}

func (t *tarball) Next() (*tar.Header, error) {
	entry, err := t.Reader.Next()
	if err != nil {
		return nil, err
	}
	if entry.Size > t.plain.limit-t.declared {
		return nil, t.plain.tooLarge()
	}
	t.declared += max(entry.Size, 0) // a folder may declare any number
	return entry, nil
}

type meter struct {
	source      io.Reader
	read, limit int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	if m.read += int64(n); m.read > m.limit {
		return 0, m.tooLarge()
	}
	return n, err
}

func (m *meter) tooLarge() error {
	return fmt.Errorf("a part of it is larger than the limit of %d MiB unpacked", m.limit>>20)
}
