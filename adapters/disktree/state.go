package disktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"aptriever/domain/replica"
)

const (
	version = 1

	identityFile    = "identity"
	receiptsFile    = "receipts"
	pendingFile     = "pending"
	journalsFolder  = "journals"
	draftsFolder    = "drafts"
	visitsFolder    = "visits"
	scratchFolder   = "scratch"
	temporaryFolder = "temporary"

	privateMode = 0o700
)

var versionFolder = replica.Name(fmt.Sprintf("%s/v%d", replica.StateFolder, version))

// A state is aptriever's own part of a tree.
type state struct{ tree tree }

func statePath(part replica.Name) replica.Name { return versionFolder.Join(part) }

func (s state) path(part replica.Name) string { return s.tree.path(statePath(part)) }

// check refuses a state that is reached by a link, or is in a later format.
func (s state) check() error {
	if err := s.tree.within(versionFolder, nothing); ignoreMissing(err) != nil {
		return err
	}
	entries, err := os.ReadDir(s.tree.path(replica.StateFolder))
	for _, entry := range entries {
		number, isVersion := strings.CutPrefix(entry.Name(), "v")
		if found, _ := strconv.Atoi(number); isVersion && found > version {
			return fmt.Errorf("a newer aptriever has written here, in format %d, and this one knows format %d", found, version)
		}
	}
	return ignoreMissing(err)
}

// prepare makes a writer's folders.
func (s state) prepare() error {
	if err := s.check(); err != nil {
		return err
	}
	if err := removeAll(s.path(temporaryFolder)); err != nil {
		return err
	}
	for _, folder := range []replica.Name{journalsFolder, draftsFolder, scratchFolder, temporaryFolder} {
		if err := s.make(statePath(folder)); err != nil {
			return err
		}
	}
	return nil
}

// make tries again if a visitor that leaves takes an empty folder away meanwhile.
func (s state) make(folder replica.Name) (err error) {
	for range tries {
		if err = s.tree.making(folder, privateMode, nothing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (s state) identity() (string, error) {
	text, err := os.ReadFile(s.path(identityFile))
	return strings.TrimSuffix(string(text), "\n"), ignoreMissing(err)
}

func (s state) saveIdentity(identity string) error {
	if stored, err := s.identity(); err != nil || stored == identity {
		return err
	}
	return s.save(identityFile, func(file *os.File) error {
		_, err := file.WriteString(identity + "\n")
		return err
	})
}

// save replaces a file in one step, and returns when that is on the disk.
func (s state) save(name replica.Name, write func(*os.File) error) error {
	file, err := os.CreateTemp(s.path(temporaryFolder), "")
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), s.path(name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return s.tree.sync(versionFolder)
}

// removeAll also deletes the copies of folders that their owner may not write in.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, privateMode)
		}
		return nil
	})
	return os.RemoveAll(path)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
