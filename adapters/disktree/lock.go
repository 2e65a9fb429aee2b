package disktree

import (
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
	resolved, err := l.reach(dir)
	if err != nil {
		return err
	}
	return l.lock(resolved, unix.LOCK_EX)
}

// reach locks all above dir, makes it, and gives its path without links.
func (l *locks) reach(dir string) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		return resolved, l.shareAbove(resolved)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	parent, err := l.reach(filepath.Dir(dir))
	if err != nil {
		return "", err
	}
	if err := l.share(parent); err != nil {
		return "", err
	}
	resolved = filepath.Join(parent, filepath.Base(dir))
	return resolved, os.MkdirAll(resolved, folderMode)
}

func (l *locks) shareAbove(dir string) error {
	parent := filepath.Dir(dir)
	if parent == dir {
		return nil
	}
	if err := l.shareAbove(parent); err != nil {
		return err
	}
	return l.share(parent)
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
