package disktree

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/replica"
)

var errTaken = errors.New("a file that aptriever did not write has taken the name")

// make makes one step in the replica itself.
func (f *Folder) make(s *step, moveTo string) error {
	crashPoint()
	return f.withDraft(s, func(draft string) error { return f.tree.apply(s.Change, draft, f.attic(moveTo)) })
}

// withDraft holds the lock of a step's draft, if it has one, and sees that nobody has written to it since it was synced.
func (f *Folder) withDraft(s *step, do func(path string) error) error {
	if !s.hasDraft() {
		return do("")
	}
	file, err := draftfile.Lock(f.draftPath(s.Draft), 0, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoDraft
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if !f.hasDraftOf(s) {
		return errNoDraft
	}
	return do(file.Path)
}

func (f *Folder) hasDraftOf(s *step) bool {
	return stampOf(byPath(f.draftPath(s.Draft)).look(s.Name)) == s.after
}

// apply makes a change to the files. A draft is moved from its path. Only a regular file is ever removed.
func (t tree) apply(c replica.Change, draft string, to attic) error {
	switch c.Act {
	case replica.Create, replica.Replace:
		return t.making(c.Name.Dir(), folderMode, func(fd int) error { return place{fd, c.Name.Base()}.put(c, byPath(draft)) })
	case replica.Note:
		return t.note(c.Receipt)
	case replica.Remove:
		if err := t.at(c.Name, func(p place) error { return p.remove(c.Name, to) }); err != nil && !isAbsent(err) {
			return err
		}
	}
	t.prune(c.Name.Dir())
	return nil
}

func (p place) put(c replica.Change, draft place) error {
	local := p.look(c.Name)
	if err := refusal(c.Act, local); err != nil {
		return err
	}
	if local.Exists {
		return failure("replace", c.Name, unix.Renameat(draft.folder, draft.base, p.folder, p.base))
	}
	err := draft.moveTo(p)
	if errors.Is(err, unix.EEXIST) {
		return errTaken
	}
	return failure("create", c.Name, err)
}

// refusal says why an act cannot be made on what is there.
func refusal(act replica.Act, local replica.Local) error {
	switch {
	case act == replica.Create && local.Exists:
		return errTaken
	case act == replica.Create, act == replica.Replace:
		return local.Obstacle
	}
	return nil
}

func (t tree) note(r replica.Receipt) error {
	if r.Standing != replica.Written {
		return nil
	}
	err := t.at(r.Name, func(p place) error {
		if local := p.look(r.Name); !local.Exists || local.Modified.Equal(r.Modified) {
			return nil
		}
		return failure("set the time of", r.Name, p.setTime(r.Modified))
	})
	if isAbsent(err) {
		return nil
	}
	return err
}

func (p place) remove(name replica.Name, to attic) error {
	if local := p.look(name); !local.Exists {
		return local.Obstacle
	}
	if to.ending != "" {
		return to.take(p, name)
	}
	return failure("remove", name, p.unlink())
}
