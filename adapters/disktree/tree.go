package disktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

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

// A place is a name in an open folder.
type place struct {
	folder int
	base   string
}

// byPath is a place in the state, which nobody else can write in.
func byPath(path string) place { return place{unix.AT_FDCWD, path} }

// An obstacle has a name that a file or a folder needs.
type obstacle struct {
	name replica.Name
	what string
}

func (o obstacle) Error() string { return fmt.Sprintf("%s is %s", o.name, o.what) }

// isAbsent reports whether an error says that a name is not that of a file.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.As(err, new(obstacle)) || errors.Is(err, unix.ENAMETOOLONG)
}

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

func (p place) enter(name replica.Name, mode uint32) (int, error) {
	fd, err := unix.Openat(p.folder, p.base, folderFlags|unix.O_NOFOLLOW, 0)
	if errors.Is(err, unix.ENOENT) && mode != 0 {
		if err = unix.Mkdirat(p.folder, p.base, mode); err == nil || errors.Is(err, unix.EEXIST) {
			return p.enter(name, 0)
		}
	}
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		stat, _ := p.stat()
		return -1, obstacle{name, describe(stat)}
	}
	return fd, failure("open", name, err)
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

func (p place) stat() (stat unix.Stat_t, err error) {
	err = unix.Fstatat(p.folder, p.base, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return stat, err
}

func (p place) isSame(other place) bool {
	one, oneErr := p.stat()
	two, twoErr := other.stat()
	return oneErr == nil && twoErr == nil && one.Dev == two.Dev && one.Ino == two.Ino
}

func (p place) look(name replica.Name) replica.Local {
	stat, err := p.stat()
	switch {
	case err != nil:
		return replica.Local{Obstacle: ignoreMissing(failure("stat", name, err))}
	case stat.Mode&unix.S_IFMT != unix.S_IFREG:
		return replica.Local{Obstacle: obstacle{name, describe(stat)}}
	}
	return replica.Local{Exists: true, Size: stat.Size, Modified: time.Unix(stat.Mtim.Unix()).UTC()}
}

func describe(stat unix.Stat_t) string {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return "a file, where a folder is needed"
	case unix.S_IFDIR:
		return "a folder"
	case unix.S_IFLNK:
		return "a symbolic link, which aptriever does not follow"
	}
	return "neither a file nor a folder"
}

// open opens a regular file or a folder.
func (t tree) open(name replica.Name) (file *os.File, info fs.FileInfo, err error) {
	err = t.at(name, func(p place) (err error) {
		file, info, err = p.open(name)
		return err
	})
	return file, info, err
}

func (p place) open(name replica.Name) (*os.File, fs.FileInfo, error) {
	stat, err := p.stat()
	if kind := stat.Mode & unix.S_IFMT; err == nil && kind != unix.S_IFREG && kind != unix.S_IFDIR {
		return nil, nil, obstacle{name, describe(stat)}
	}
	fd, err := unix.Openat(p.folder, p.base, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, failure("open", name, err)
	}
	file := os.NewFile(uintptr(fd), string(name))
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// prune removes a folder and those above it, as far as they are empty.
func (t tree) prune(folder replica.Name) {
	for ; folder != ""; folder = folder.Dir() {
		if ignoreMissing(t.at(folder, func(p place) error { return unix.Unlinkat(p.folder, p.base, unix.AT_REMOVEDIR) })) != nil {
			return
		}
	}
}

func failure(op string, name replica.Name, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: string(name), Err: err}
}
