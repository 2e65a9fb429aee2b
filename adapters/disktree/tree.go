package disktree

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
)

const (
	fileMode   = 0o644
	folderMode = 0o755

	folderFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	// tries bounds the attempts at what another process may undo.
	tries = 10
)

// A tree is the path of a folder, in which no symbolic link is followed. It is entered one folder at a
// time, by descriptors, so a link that appears after a check leads nowhere either.
type tree string

func (t tree) path(name replica.Name) string { return filepath.Join(string(t), string(name)) }

// enter opens a folder. With a mode, it makes those that are missing.
func (t tree) enter(folder replica.Name, mode uint32) (int, error) {
	fd, err := unix.Open(string(t), folderFlags, 0)
	if err != nil {
		return -1, &fs.PathError{Op: "open", Path: string(t), Err: err}
	}
	end := -1
	for part := range strings.FieldsFuncSeq(string(folder), func(r rune) bool { return r == '/' }) {
		end += 1 + len(part)
		next, err := place{fd, part}.enter(folder[:end], mode)
		_ = unix.Close(fd)
		if err != nil {
			return -1, err
		}
		fd = next
	}
	return fd, nil
}

// within runs do in a folder.
func (t tree) within(folder replica.Name, do func(fd int) error) error {
	return t.making(folder, 0, do)
}

// making runs do in a folder, which it makes if need be.
func (t tree) making(folder replica.Name, mode uint32, do func(fd int) error) error {
	fd, err := t.enter(folder, mode)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return do(fd)
}

// at runs do on the place of a name.
func (t tree) at(name replica.Name, do func(place) error) error {
	return t.within(name.Dir(), func(fd int) error { return do(place{fd, name.Base()}) })
}

func nothing(int) error { return nil }

// open opens a regular file or a folder.
func (t tree) open(name replica.Name) (file *os.File, info fs.FileInfo, err error) {
	err = t.at(name, func(p place) (err error) {
		file, info, err = p.open(name)
		return err
	})
	return file, info, err
}

// prune removes a folder and those above it, as far as they are empty.
func (t tree) prune(folder replica.Name) {
	for ; folder != ""; folder = folder.Dir() {
		if ignoreMissing(t.at(folder, func(p place) error { return unix.Unlinkat(p.folder, p.base, unix.AT_REMOVEDIR) })) != nil {
			return
		}
	}
}
