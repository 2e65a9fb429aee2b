package disktree

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"aptriever/ports"
)

// locks are a writer's: an exclusive one on its folder, and a shared one on each folder above.
// So a parent and a child exclude each other, and siblings do not.
type locks []*os.File

// take makes dir if need be, but nothing in another writer's tree.
func (l *locks) take(dir string) error {
	if err := l.reach(dir); err != nil {
		return err
	}
	return l.lock(dir, unix.LOCK_EX)
}

// reach locks all above dir, and makes it.
func (l *locks) reach(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, l.shareAbove(dir))
	}
	parent := filepath.Dir(dir)
	if err := l.reach(parent); err != nil {
		return err
	}
	if err := l.share(parent); err != nil {
		return err
	}
	return os.MkdirAll(dir, folderMode)
}

// shareAbove lets the kernel find each parent, so it makes no difference by which links dir was named.
func (l *locks) shareAbove(dir string) error {
	parent := dir + "/.."
	if _, err := os.Stat(parent); err != nil || byPath(parent).isSame(byPath(dir+"/.")) {
		return nil
	}
	if err := l.share(parent); err != nil {
		return err
	}
	return l.shareAbove(parent)
}

// share passes over a folder that cannot be opened or locked.
func (l *locks) share(dir string) error {
	if err := l.lock(dir, unix.LOCK_SH); errors.Is(err, ports.ErrLocked) {
		return err
	}
	return nil
}

func (l *locks) lock(dir string, how int) error {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	*l = append(*l, file)
	err = unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ports.ErrLocked
	}
	return os.NewSyscallError("flock", err)
}

func (l *locks) release() {
	for _, file := range *l {
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN) // a child process that is starting holds a copy
		_ = file.Close()
	}
	*l = nil
}
