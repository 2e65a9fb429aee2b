package disktree

import (
	"errors"
	"io/fs"
	"os"

	"aptriever/domain/replica"
)

// fewNames are synced one by one. More cost less by one sync of the file system, although that waits for other programs' writes too.
const fewNames = 16

// sync returns when some files and folders are on the disk. It passes over those that are not there.
func (t tree) sync(names ...replica.Name) error {
	if len(names) > fewNames {
		if err := t.within("", syncFileSystem); !isUnsupported(err) {
			return os.NewSyscallError("syncfs", err)
		}
	}
	for _, name := range names {
		if err := t.syncOne(name); err != nil && !isAbsent(err) && !isUnsupported(err) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

func (t tree) syncOne(name replica.Name) error {
	file, _, err := t.open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

func (t tree) syncFolders() error {
	var folders []replica.Name
	err := fs.WalkDir(view{t}, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, replica.Name(name))
		}
		return err
	})
	return errors.Join(err, t.sync(folders...))
}
