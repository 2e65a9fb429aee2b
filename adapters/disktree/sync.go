package disktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// fewPaths are synced one by one. More cost less by one sync of the file system, although that waits for other programs' writes too.
const fewPaths = 16

// sync returns when the files and folders at some paths of the tree are on the disk.
func (t tree) sync(paths []string) error {
	if len(paths) > fewPaths {
		if err := t.within("", syncFileSystem); !isUnsupported(err) {
			return os.NewSyscallError("syncfs", err)
		}
	}
	for _, path := range paths {
		if err := syncPath(path); err != nil {
			return err
		}
	}
	return nil
}

func (t tree) syncFolders() error {
	var folders []string
	err := filepath.WalkDir(string(t), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return err
	})
	return errors.Join(err, t.sync(folders))
}

// syncPath passes over what cannot be opened, in which nothing was written, and over folders that the file system does not sync.
func syncPath(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.EIO) {
		return err
	}
	if err != nil {
		return nil
	}
	defer file.Close()
	if err := file.Sync(); !isUnsupported(err) {
		return err
	}
	return nil
}
