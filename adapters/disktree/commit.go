package disktree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

var (
	errReading = errors.New("the folder is open only for reading")
	errTwice   = errors.New("the name or its draft is in the batch twice")
	errNoDraft = errors.New("the downloaded file is gone, or is not whole")
)

// crashPoint is called wherever a crash leaves something new on the disk. Tests replace it.
var crashPoint = func() {}

// Commit syncs the drafts, stores the batch as the pending journal, and makes the changes.
// From the second of these on, the next writer finishes what a crash cuts short.
func (f *Folder) Commit(batch replica.Batch) map[replica.Name]error {
	f.committing.Lock()
	defer f.committing.Unlock()
	steps := make([]*step, len(batch.Changes))
	for i, change := range batch.Changes {
		steps[i] = &step{Change: change}
	}
	failAll(steps, f.commit(journal{batch.Swap, batch.MoveTo, steps}))
	failures := map[replica.Name]error{}
	for _, s := range steps {
		if hasFailed(s) {
			failures[s.Name] = s.err
		}
	}
	return failures
}

func (f *Folder) commit(j journal) error {
	switch f.mode {
	case Reading:
		return errReading
	case Writing:
		if err := f.finishPending(); err != nil { // a disk that failed may have left one
			return err
		}
	}
	j, err := f.prepare(j)
	if err != nil || len(j.steps) == 0 {
		return err
	}
	if f.mode == Visiting {
		return f.carryOut(j)
	}
	crashPoint()
	if err := f.state.save(pendingFile, j.write); err != nil {
		return err
	}
	if err := f.carryOut(j); err != nil {
		return err
	}
	return f.finish(j)
}

// prepare gives the steps that can be tried, once their drafts are on the disk.
func (f *Folder) prepare(j journal) (journal, error) {
	names, ids := map[replica.Name]bool{}, map[digest.Digest]bool{}
	var drafts []replica.Name
	f.looker.forget()
	for _, s := range j.steps {
		if names[s.Name] || s.hasDraft() && ids[s.Draft] {
			s.err = errTwice
			continue
		}
		names[s.Name] = true
		if s.err = f.prepareStep(s); s.err == nil && s.hasDraft() {
			ids[s.Draft] = true
			drafts = append(drafts, f.draftName(s.Draft))
		}
	}
	if err := firstFailure(j.steps); err != nil && j.swap != "" {
		return j, err
	}
	j.steps = slices.DeleteFunc(slices.Clone(j.steps), hasFailed)
	return j, f.tree.sync(drafts...)
}

func (f *Folder) prepareStep(s *step) error {
	if name, err := replica.ParseName(string(s.Name)); err != nil || name != s.Name {
		return cmp.Or(err, replica.ErrEscapes)
	}
	if s.Act != replica.Create {
		s.before = stampOf(f.Look(s.Name))
	}
	if !s.hasDraft() {
		return nil
	}
	draft := byPath(f.draftPath(s.Draft))
	if local := draft.look(s.Name); !local.Exists || local.Size != s.Size {
		return errNoDraft
	}
	if err := draft.setTime(s.Modified); err != nil {
		return failure("set the time of", s.Name, err)
	}
	s.after = stampOf(draft.look(s.Name))
	return nil
}

// carryOut makes the steps that it can, and returns when they are on the disk.
func (f *Folder) carryOut(j journal) error {
	if j.swap == "" {
		for _, s := range j.steps {
			s.err = f.make(s, j.moveTo)
		}
	} else {
		f.swap(j)
	}
	f.looker.forget()
	crashPoint()
	return f.tree.sync(foldersOf(j.steps)...)
}

// finish makes the pending journal a record of what was made.
func (f *Folder) finish(j journal) error {
	if err := strikeOut(f.state.path(pendingFile), j.steps); err != nil {
		return err
	}
	crashPoint()
	f.journals++
	return os.Rename(f.state.path(pendingFile), f.state.journalPath(f.journals))
}

// foldersOf gives those in which steps may have changed a name.
func foldersOf(steps []*step) []replica.Name {
	folders := map[replica.Name]bool{".": true}
	for _, s := range steps {
		for folder := s.Name.Dir(); folder != "" && !folders[folder]; folder = folder.Dir() {
			folders[folder] = true
		}
	}
	return slices.Collect(maps.Keys(folders))
}

// firstFailure is the reason for which the other steps of a swap are not made.
func firstFailure(steps []*step) error {
	if i := slices.IndexFunc(steps, hasFailed); i >= 0 {
		return fmt.Errorf("held back with %s: %w", steps[i].Name, steps[i].err)
	}
	return nil
}

// failAll gives err to the steps that have none of their own.
func failAll(steps []*step, err error) {
	for _, s := range steps {
		s.err = cmp.Or(s.err, err)
	}
}
