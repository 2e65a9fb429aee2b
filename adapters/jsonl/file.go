package jsonl

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	maxFileSize = 64_000_000
	oldFiles    = 4
	// The rows say who installed what, so they are for the operator's group only.
	folderMode = 0o750
	fileMode   = 0o640
)

// A rotatingFile is followed by older ones that end in .1, .2 and so on. It is opened for
// each batch, so that it may be deleted, rotated or shared by another process at any time.
type rotatingFile struct {
	path    string
	maxSize int64
}

func (r *rotatingFile) append(lines []byte) error {
	if err := r.makeRoom(int64(len(lines))); err != nil {
		return err
	}
	// Without O_NONBLOCK, opening a pipe that nobody reads would hang.
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, fileMode)
	if err != nil {
		return err
	}
	if r.isTorn() {
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// isTorn reports whether a crash or a full disk has left half a line, which must not spoil the next.
func (r *rotatingFile) isTorn() bool {
	info, err := os.Stat(r.path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(r.path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// makeRoom rotates only a plain file, never a link or a device such as /dev/stdout.
func (r *rotatingFile) makeRoom(size int64) error {
	info, err := os.Lstat(r.path)
	switch {
	case err != nil:
		return os.MkdirAll(filepath.Dir(r.path), folderMode)
	case info.Mode().IsRegular() && info.Size()+size > r.maxSize:
		return r.rotate()
	}
	return nil
}

func (r *rotatingFile) rotate() error {
	for age := oldFiles; age > 0; age-- {
		if err := os.Rename(r.name(age-1), r.name(age)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (r *rotatingFile) name(age int) string {
	if age == 0 {
		return r.path
	}
	return r.path + "." + strconv.Itoa(age)
}
