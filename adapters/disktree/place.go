package disktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
)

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
	_, obstructed := errors.AsType[obstacle](err)
	return obstructed || errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENAMETOOLONG)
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

func (p place) unlink() error { return unix.Unlinkat(p.folder, p.base, 0) }

// setTime leaves the time alone if t is zero, or is beyond what this machine can store.
func (p place) setTime(t time.Time) error {
	spec, err := unix.TimeToTimespec(t)
	if t.IsZero() || err != nil {
		return nil
	}
	return unix.UtimesNanoAt(p.folder, p.base, []unix.Timespec{spec, spec}, unix.AT_SYMLINK_NOFOLLOW)
}

// moveTo renames a file, or fails with EEXIST. Only a file system that has neither exclusive renames nor links leaves a moment for a race.
func (p place) moveTo(to place) error {
	if err := renameExclusive(p, to); !isUnsupported(err) {
		return err
	}
	err := unix.Linkat(p.folder, p.base, to.folder, to.base, 0)
	switch {
	case err == nil:
		return p.unlink()
	case !isUnsupported(err):
		return err
	}
	if _, err := to.stat(); err == nil {
		return unix.EEXIST
	}
	return unix.Renameat(p.folder, p.base, to.folder, to.base)
}

// isUnsupported knows the ways in which kernels, file systems and sandboxes turn down a link or a special rename.
func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EPERM)
}

func failure(op string, name replica.Name, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: string(name), Err: err}
}
