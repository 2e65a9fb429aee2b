package diskstore

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"aptriever/ports"
)

// A lockedFile is a file in a drafts folder that nobody else writes, moves or removes until it is closed.
type lockedFile struct {
	*os.File
	path string
}

// lock opens and locks a file, or fails with ports.ErrInUse.
func lock(path string, flag int, mode fs.FileMode) (lockedFile, error) {
	fd, err := unix.Open(path, flag|unix.O_RDWR|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return lockedFile{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	f := lockedFile{os.NewFile(uintptr(fd), path), path}
	err = os.NewSyscallError("flock", unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB))
	// The last holder may have made the file a blob between the open and the lock.
	if errors.Is(err, unix.EWOULDBLOCK) || err == nil && !f.inPlace() {
		err = ports.ErrInUse
	}
	if err != nil {
		_ = f.Close()
		return lockedFile{}, err
	}
	return f, nil
}

// inPlace reports whether the path still leads to this file. If someone empties the
// cache by hand, it may lead to a new draft, which must not be taken for this one.
func (f lockedFile) inPlace() bool {
	held, heldErr := f.Stat()
	named, namedErr := os.Lstat(f.path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func (f lockedFile) remove() error {
	if !f.inPlace() {
		return nil
	}
	return os.Remove(f.path)
}

// tryRename moves the file unless the new name is taken.
func (f *lockedFile) tryRename(path string) {
	if f.path != path && f.inPlace() && os.Link(f.path, path) == nil {
		_ = os.Remove(f.path) // else it is a leftover, which a later start removes
		f.path = path
	}
}

// share gives a second handle. The lock lasts until both are closed.
func (f lockedFile) share() (lockedFile, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return lockedFile{}, os.NewSyscallError("dup", err)
	}
	return lockedFile{os.NewFile(uintptr(fd), f.path), f.path}, nil
}
