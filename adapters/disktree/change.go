package disktree

import (
	"errors"
	"io/fs"
	"time"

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

func (p place) unlink() error { return unix.Unlinkat(p.folder, p.base, 0) }

// setTime leaves the time alone if t is zero, or is beyond what this machine can store.
func (p place) setTime(t time.Time) error {
	spec, err := unix.TimeToTimespec(t)
	if t.IsZero() || err != nil {
		return nil
	}
	return unix.UtimesNanoAt(p.folder, p.base, []unix.Timespec{spec, spec}, unix.AT_SYMLINK_NOFOLLOW)
}

// moveTo renames a file, or fails with EEXIST. Only a file system that has neither exclusive renames nor links leaves a moment for a race.
func (p place) moveTo(to place) error {
	if err := renameExclusive(p, to); !isUnsupported(err) {
		return err
	}
	err := unix.Linkat(p.folder, p.base, to.folder, to.base, 0)
	switch {
	case err == nil:
		return p.unlink()
	case !isUnsupported(err):
		return err
	}
	if _, err := to.stat(); err == nil {
		return unix.EEXIST
	}
	return unix.Renameat(p.folder, p.base, to.folder, to.base)
}

// isUnsupported knows the ways in which kernels, file systems and sandboxes turn down a link or a special rename.
func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EPERM)
}
