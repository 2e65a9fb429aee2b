package disktree

import (
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/replica"
	"aptriever/ports"
)

// After a loss of power, a draft may claim bytes that never reached the disk, and a file without a digest would be
// published with them. So a run keeps an empty file among the drafts, its mark, until it has synced them.
// A mark that is older than the machine's last start condemns them all.
const markPrefix = "unsynced."

func marksOfThisBoot() string { return markPrefix + boot() + "." }

func newMark() replica.Name { return replica.Name(marksOfThisBoot() + rand.Text()) }

func (f *Folder) markUnsynced() error {
	if _, err := byPath(f.tree.path(f.mark)).stat(); err == nil {
		return nil
	}
	return os.WriteFile(f.tree.path(f.mark), nil, fileMode)
}

// syncDrafts takes this run's mark away, and with the last draft those of runs that were killed.
func (f *Folder) syncDrafts() {
	drafts, marks := f.listDrafts()
	if len(drafts) > 0 {
		marks = []replica.Name{f.mark}
	}
	if f.tree.sync(drafts...) == nil {
		_ = f.removeUnlessTaken(marks) // a mark that stays costs at most a download
	}
}

func (f *Folder) dropDoubtfulDrafts() error {
	drafts, marks := f.listDrafts()
	old := slices.DeleteFunc(marks, func(mark replica.Name) bool { return strings.HasPrefix(mark.Base(), marksOfThisBoot()) })
	if len(old) == 0 {
		return nil
	}
	return f.removeUnlessTaken(append(drafts, old...))
}

func (f *Folder) removeUnlessTaken(names []replica.Name) error {
	for _, name := range names {
		if err := draftfile.RemoveUnlessTaken(f.tree.path(name)); ignoreMissing(err) != nil && !errors.Is(err, ports.ErrInUse) {
			return err
		}
	}
	return nil
}
