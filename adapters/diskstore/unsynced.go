package diskstore

import (
	"io/fs"
	"os"
	"sync"

	"aptriever/adapters/internal/draftfile"
	"aptriever/ports"
)

// An unsynced file is committed, and still among the drafts. A nil one does not exist.
type unsynced struct {
	key  ports.Key
	file draftfile.File
	mu   sync.Mutex // held while the file is opened, moved or closed
}

func (u *unsynced) exists() bool { return u != nil && u.file.InPlace() }

func (u *unsynced) open() (ports.Blob, error) {
	if u == nil {
		return ports.Blob{}, fs.ErrNotExist
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	blob, err := openBlob(u.file.Path, false)
	if err == nil && !u.file.InPlace() {
		_ = blob.Close()
		return ports.Blob{}, fs.ErrNotExist
	}
	return blob, err
}

// discard removes the file, and reports whether it was there.
func (u *unsynced) discard() bool {
	if u == nil {
		return false
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.file.InPlace() && os.Remove(u.file.Path) == nil
}

// settle makes the file a blob. The folders need no sync: if the rename is lost, the file is a whole draft again.
func (u *unsynced) settle(l layout) {
	if u.file.Sync() != nil {
		u.discard()
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.file.InPlace() {
		blob := l.blob(u.key)
		_ = l.create(u.key.Space, blob, func() error { return os.Rename(u.file.Path, blob) }) // else it stays for Resume
	}
}

func (u *unsynced) close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	_ = u.file.Close()
}
