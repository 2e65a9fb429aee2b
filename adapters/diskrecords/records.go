// Package diskrecords keeps documents as files under v1/records in a folder, which it can share with the store.
package diskrecords

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/google/renameio/v2"
	"golang.org/x/exp/mmap"
	"golang.org/x/sys/unix"

	"aptriever/ports"
)

// Documents can describe what was fetched with credentials.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// unsavedName matches the names that renameio gives to files being written.
var unsavedName = regexp.MustCompile(`^\..+[0-9]$`)

// Records is a ports.Records.
type Records struct {
	root    string
	unsaved string // apart from root, so that List never shows half a document
}

// Open opens the records in dir, which it creates if need be.
func Open(dir string) (*Records, error) {
	version := filepath.Join(dir, "v1")
	r := &Records{root: filepath.Join(version, "records"), unsaved: filepath.Join(version, "records-unsaved")}
	if err := os.MkdirAll(r.root, folderMode); err != nil {
		return nil, fmt.Errorf("opening the records: %w", err)
	}
	r.removeLeftovers()
	return r, nil
}

func (r *Records) removeLeftovers() {
	entries, _ := os.ReadDir(r.unsaved)
	for _, entry := range entries {
		if entry.Type().IsRegular() && unsavedName.MatchString(entry.Name()) {
			removeUnlessLocked(filepath.Join(r.unsaved, entry.Name()))
		}
	}
}

func removeUnlessLocked(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if lock(file) == nil {
		_ = os.Remove(path) // else it waits for the next start
	}
}

// lock tells a Save that some process has under way from a crash's leftover. It lasts until the file is closed.
func lock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// file gives the path of a document, and refuses a name that would lead elsewhere.
func (r *Records) file(name string) (string, error) {
	if !fs.ValidPath(name) || name == "." {
		return "", fmt.Errorf("record %q: %w", name, fs.ErrInvalid)
	}
	return filepath.Join(r.root, name), nil
}

// Load reads a document.
func (r *Records) Load(name string) ([]byte, error) {
	file, err := r.file(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

// Map maps a document into memory, until the garbage collector finds it unused.
func (r *Records) Map(name string) (ports.Mapped, error) {
	file, err := r.file(name)
	if err != nil {
		return nil, err
	}
	mapping, err := mmap.Open(file)
	if err != nil {
		return nil, err
	}
	return mapped{mapping}, nil
}

type mapped struct{ *mmap.ReaderAt }

// ReadAt gives an error for a page that the disk cannot deliver, which would else end the process.
func (m mapped) ReadAt(p []byte, offset int64) (n int, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			clear(p)
			err = unix.EIO
		}
		runtime.KeepAlive(m.ReaderAt) // its finalizer would unmap the bytes in the middle of the last read
	}()
	return m.ReaderAt.ReadAt(p, offset)
}

// Save writes a document, syncs it, and renames it into place.
func (r *Records) Save(name string, data []byte) error {
	file, err := r.file(name)
	if err != nil {
		return err
	}
	for _, folder := range []string{r.unsaved, filepath.Dir(file)} {
		if err := os.MkdirAll(folder, folderMode); err != nil {
			return err
		}
	}
	err = r.replace(file, data)
	if errors.Is(err, fs.ErrNotExist) { // an Open took it for a leftover in a moment when it was not locked
		err = r.replace(file, data)
	}
	return err
}

func (r *Records) replace(file string, data []byte) error {
	pending, err := renameio.NewPendingFile(file, renameio.WithPermissions(fileMode), renameio.WithTempDir(r.unsaved))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	_ = lock(pending.File) // a file system without locks still saves
	if _, err := pending.Write(data); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// Delete removes a document.
func (r *Records) Delete(name string) error {
	file, err := r.file(name)
	if err != nil {
		return err
	}
	return os.Remove(file)
}

// List gives the sorted names of the documents in a folder. The top one is "".
func (r *Records) List(folder string) (names []string, err error) {
	entries, err := fs.ReadDir(os.DirFS(r.root), path.Clean(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names, err
}
