// Package disktree keeps a replica in a folder, as plain files under their names. Its own state is apart:
//
//	.aptriever/v1/identity     what the folder is a replica of
//	.aptriever/v1/receipts     one a line, sorted by name
//	.aptriever/v1/journals/N   the batches that were made since that was written
//	.aptriever/v1/pending      the journal of the batch that is being made
//	.aptriever/v1/drafts/      the files to be
//	.aptriever/v1/visits/      the same, of the runs that keep no receipts
//	.aptriever/v1/scratch/     what else the runs keep
//	.aptriever/v1/temporary/   what lasts for one run
package disktree

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"

	"aptriever/domain/replica"
	"aptriever/ports"
)

// A Mode is what a run may do in a folder.
type Mode uint8

// The modes.
const (
	Writing  Mode = iota // as its one writer, with receipts
	Reading              // nothing in it changes, and it need not exist
	Visiting             // files are added without receipts, beside any other run
)

// A Folder is a ports.Folder.
type Folder struct {
	mode      Mode
	tree      tree
	state     state
	drafts    replica.Name
	mark      replica.Name
	temporary string // Close deletes it; "": closed
	locks     locks
	ledger    ledger
	looker    looker
	unopened  sync.Map // the names of earlier runs' drafts

	committing sync.Mutex
	journals   int // the number of the last one
}

// Open opens the replica in dir. The identity says what it is a replica of, and must be the one that its receipts were made under.
func Open(dir string, mode Mode, identity string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{mode: mode, tree: tree(dir), state: state{tree(dir)}, drafts: draftsOf(mode)}
	f.mark = f.drafts.Join(newMark())
	switch mode {
	case Writing:
		err = f.openToWrite(identity)
	case Reading:
		err = f.openToRead(identity)
	case Visiting:
		err = f.openToVisit()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", dir, err), f.release())
	}
	drafts, _ := f.listDrafts()
	for _, name := range drafts {
		f.unopened.Store(name, true)
	}
	return f, nil
}

func (f *Folder) openToWrite(identity string) (err error) {
	if err := f.locks.take(string(f.tree)); err != nil {
		return err
	}
	if err := f.state.prepare(); err != nil {
		return err
	}
	f.temporary = f.state.path(temporaryFolder)
	if f.journals, err = f.state.lastJournal(); err != nil {
		return err
	}
	if err := f.finishPending(); err != nil {
		return fmt.Errorf("finishing an interrupted run: %w", err)
	}
	if err := errors.Join(f.dropDoubtfulDrafts(), f.loadReceipts(identity)); err != nil {
		return err
	}
	return f.state.saveIdentity(identity)
}

func (f *Folder) openToRead(identity string) error {
	if err := f.openAsGuest(); err != nil {
		return err
	}
	return f.loadReceipts(identity)
}

func (f *Folder) openToVisit() error {
	if err := os.MkdirAll(string(f.tree), folderMode); err != nil {
		return err
	}
	if err := f.openAsGuest(); err != nil {
		return err
	}
	return f.dropDoubtfulDrafts()
}

func (f *Folder) openAsGuest() (err error) {
	if err := f.state.check(); err != nil {
		return err
	}
	f.temporary, err = os.MkdirTemp("", "aptriever-")
	return err
}

func (f *Folder) loadReceipts(identity string) (err error) {
	if f.ledger, err = f.loadLedger(); err != nil {
		return fmt.Errorf("reading the receipts: %w", err)
	}
	stored, err := f.state.identity()
	if err != nil || stored == "" || stored == identity {
		return err
	}
	if empty, err := f.ledger.isEmpty(); empty || err != nil {
		return err
	}
	return fmt.Errorf("the folder holds another replica (%q, not %q): use another folder", stored, identity)
}

// Scratch is a private folder for the run's other state. Only a writer's is there again in the next run.
func (f *Folder) Scratch() string {
	if f.mode == Writing {
		return f.state.path(scratchFolder)
	}
	return f.temporary
}

// Receipts leaves out any that is damaged, whose file then counts as somebody else's.
func (f *Folder) Receipts() iter.Seq2[replica.Receipt, error] { return f.ledger.receipts() }

// Look says what has a name.
func (f *Folder) Look(name replica.Name) replica.Local { return f.looker.look(f.tree, name) }

// Open opens a regular file.
func (f *Folder) Open(name replica.Name) (ports.Blob, error) {
	file, info, err := f.tree.open(name)
	if err != nil {
		return ports.Blob{}, err
	}
	if info.IsDir() {
		_ = file.Close()
		return ports.Blob{}, obstacle{name, "a folder"}
	}
	return ports.Blob{File: file, Size: info.Size()}, nil
}

// Close ends the run, and lets the next writer in.
func (f *Folder) Close() error {
	f.committing.Lock()
	defer f.committing.Unlock()
	if f.temporary == "" {
		return nil
	}
	if f.mode != Reading {
		f.syncDrafts()
	}
	if f.mode == Visiting {
		f.tree.prune(f.drafts)
	}
	if f.journals > 0 {
		_ = f.mergeJournals() // on a full disk they stay as they are, and nothing is lost
	}
	return f.release()
}

func (f *Folder) release() error {
	defer f.locks.release()
	f.looker.forget()
	f.ledger.close()
	temporary := f.temporary
	f.temporary = ""
	return removeAll(temporary)
}
