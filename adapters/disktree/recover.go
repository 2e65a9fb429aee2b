package disktree

import (
	"os"

	"aptriever/domain/replica"
)

// finishPending makes the rest of a batch that was cut short.
func (f *Folder) finishPending() error {
	j, err := readJournal(f.state.path(pendingFile))
	if err != nil {
		return ignoreMissing(err)
	}
	rest := journal{swap: j.swap, moveTo: j.moveTo}
	for _, s := range j.steps {
		if f.takeUp(s) {
			rest.steps = append(rest.steps, s)
		}
	}
	if err := f.carryOut(rest); err != nil {
		return err
	}
	return f.finish(j)
}

// takeUp reports whether anything of a step is left to do. It spares a file that somebody has put under the name since.
func (f *Folder) takeUp(s *step) bool {
	if s.hasDraft() && f.isPublished(s) {
		if f.hasDraftOf(s) {
			_ = os.Remove(f.draftPath(s.Draft)) // else Draft or Tidy does
		}
		return false
	}
	if f.isAsBefore(s) {
		return true
	}
	switch s.Act {
	case replica.Replace:
		s.Act = replica.Create
	case replica.Remove:
		s.Act = replica.Forget
	}
	return s.Act != replica.Note
}

func (f *Folder) isAsBefore(s *step) bool { return stampOf(f.Look(s.Name)) == s.before }

// isPublished does not go by the stamp alone, which an older file may share.
func (f *Folder) isPublished(s *step) bool {
	return stampOf(f.Look(s.Name)) == s.after &&
		(!f.hasDraftOf(s) || byPath(f.draftPath(s.Draft)).isSame(byPath(f.tree.path(s.Name))))
}

// madeSoFar gives the steps of a pending journal that the tree shows. One that changes only a receipt goes with those before it.
func (f *Folder) madeSoFar(j journal) (made []*step) {
	for i, s := range j.steps {
		isMade := len(made) == i
		switch {
		case s.hasDraft():
			isMade = f.isPublished(s)
		case s.Act == replica.Remove && s.before != "":
			isMade = !f.isAsBefore(s)
		}
		if isMade {
			made = append(made, s)
		}
	}
	return made
}
