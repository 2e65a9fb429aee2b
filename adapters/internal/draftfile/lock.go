package draftfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"aptriever/ports"
)

// A File is a file in a drafts folder that nobody else writes, moves or removes until it is closed.
type File struct {
	*os.File
	Path string
}

// Lock opens and locks a file, or fails with ports.ErrInUse.
func Lock(path string, flag int, mode fs.FileMode) (File, error) {
	fd, err := unix.Open(path, flag|unix.O_RDWR|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(mode))
	if errors.Is(err, unix.EINTR) {
		return Lock(path, flag, mode)
	}
	if err != nil {
		return File{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	f := File{os.NewFile(uintptr(fd), path), path}
	err = os.NewSyscallError("flock", unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB))
	// The last holder may have moved the file between the open and the lock.
	if errors.Is(err, unix.EWOULDBLOCK) || err == nil && !f.InPlace() {
		err = ports.ErrInUse
	}
	if err != nil {
		_ = f.Close()
		return File{}, err
	}
	return f, nil
}

// InPlace reports whether the path still leads to this file. If someone empties the
// folder by hand, it may lead to a new draft, which must not be taken for this one.
func (f File) InPlace() bool {
	held, heldErr := f.Stat()
	named, namedErr := os.Lstat(f.Path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func (f File) Remove() error {
	if !f.InPlace() {
		return nil
	}
	return os.Remove(f.Path)
}

// TryRename moves the file unless the new name is taken.
func (f *File) TryRename(path string) {
	if f.Path != path && f.InPlace() && os.Link(f.Path, path) == nil {
		_ = os.Remove(f.Path) // else it is a leftover, which a later start removes
		f.Path = path
	}
}

// Share gives a second handle. The lock lasts until both are closed.
func (f File) Share() (File, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return File{}, os.NewSyscallError("dup", err)
	}
	return File{os.NewFile(uintptr(fd), f.Path), f.Path}, nil
}

// RemoveUnlessTaken deletes a file, or fails with ports.ErrInUse.
func RemoveUnlessTaken(path string) error {
	file, err := Lock(path, 0, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Remove()
}
