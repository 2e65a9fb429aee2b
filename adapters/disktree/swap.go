package disktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
)

// errNoSwap means that the file system cannot link or exchange.
var errNoSwap = errors.New("the folder cannot be swapped")

// swap makes the steps within a folder in a copy of it, then those outside, and then exchanges the folder with the copy.
// The old folder stays until the run ends, for the readers that are just passing through it.
func (f *Folder) swap(j journal) {
	inside := slices.DeleteFunc(slices.Clone(j.steps), func(s *step) bool { return !j.swaps(s) })
	outside := slices.DeleteFunc(slices.Clone(j.steps), j.swaps)
	stage, err := f.stage(j, inside, outside)
	switch {
	case errors.Is(err, errNoSwap):
		_ = f.makeInOrder(j.steps, j.moveTo) // the steps have it
	case err != nil:
		failAll(j.steps, err)
	default:
		if err = f.makeInOrder(outside, j.moveTo); err == nil {
			err = f.exchange(stage, j.swap, inside)
		}
		failAll(inside, err)
	}
}

func (j journal) swaps(s *step) bool {
	_, inside := s.Name.Under(j.swap)
	return inside && s.Name != j.swap
}

// makeInOrder stops at the first failure, so that no manifest comes after a hole.
func (f *Folder) makeInOrder(steps []*step, moveTo string) error {
	for i, s := range steps {
		if s.err = f.make(s, moveTo); s.err != nil {
			err := firstFailure(steps)
			failAll(steps[i:], err)
			return err
		}
	}
	return nil
}

// stage gives a tree that holds the new folder under its name. It fails if it sees that any step would.
func (f *Folder) stage(j journal, inside, outside []*step) (tree, error) {
	for _, s := range outside {
		if s.err = refusal(s.Act, f.Look(s.Name)); s.err != nil {
			return "", firstFailure(outside)
		}
	}
	if len(inside) == 0 {
		return "", errNoSwap
	}
	room, err := os.MkdirTemp(f.temporary, "")
	if err != nil {
		return "", err
	}
	stage := tree(room + "/tree")
	if !canSwap(room) {
		return "", errNoSwap
	}
	if err := f.tree.linkInto(stage, j.swap); err != nil {
		return "", err
	}
	for _, s := range inside {
		crashPoint()
		if s.err = f.stageStep(stage, s, room+"/draft", j.moveTo); s.err != nil {
			return "", firstFailure(inside)
		}
	}
	if err := stage.making(j.swap, folderMode, nothing); err != nil { // the steps may have emptied it
		return "", err
	}
	return stage, stage.syncFolders()
}

// stageStep moves a second name of the draft, so that the draft is still there if the swap is cut short.
func (f *Folder) stageStep(stage tree, s *step, link, moveTo string) error {
	return f.withDraft(s, func(draft string) error {
		if s.hasDraft() {
			if err := os.Link(draft, link); err != nil {
				return err
			}
		}
		return stage.apply(s.Change, link, f.attic(moveTo))
	})
}

// canSwap tries links and exchanges out, in an empty folder.
func canSwap(room string) bool {
	one, two := room+"/1", room+"/2"
	err := errors.Join(os.Mkdir(one, privateMode), os.Mkdir(two, privateMode), exchange(byPath(one), byPath(two)))
	if !isUnsupported(err) {
		err = errors.Join(os.WriteFile(one+"/file", nil, fileMode), os.Link(one+"/file", two+"/file"))
	}
	return !isUnsupported(err)
}

// linkInto gives another tree a folder of this one, with hard links to all that is in it.
func (t tree) linkInto(stage tree, folder replica.Name) error {
	target := stage.path(folder)
	if err := os.MkdirAll(filepath.Dir(target), folderMode); err != nil {
		return err
	}
	err := t.at(folder, func(p place) error { return p.linkAll(folder, target) })
	if isUnsupported(err) || errors.Is(err, unix.EXDEV) || errors.Is(err, fs.ErrPermission) {
		return errNoSwap // as for somebody else's file, or a mount
	}
	return ignoreMissing(err)
}

// linkAll copies a folder, with its owner and mode. What vanishes meanwhile is left out.
func (p place) linkAll(name replica.Name, target string) error {
	fd, err := p.enter(name, 0)
	if err != nil {
		return err
	}
	folder := os.NewFile(uintptr(fd), string(name))
	defer folder.Close()
	bases, err := folder.Readdirnames(0)
	if err := errors.Join(err, os.Mkdir(target, privateMode)); err != nil {
		return err
	}
	for _, base := range bases {
		if err := (place{fd, base}).link(name.Join(replica.Name(base)), target+"/"+base); ignoreMissing(err) != nil {
			return err
		}
	}
	info, err := folder.Stat()
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	return errors.Join(os.Chown(target, int(owner.Uid), int(owner.Gid)), os.Chmod(target, info.Mode()))
}

func (p place) link(name replica.Name, target string) error {
	if stat, _ := p.stat(); stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return p.linkAll(name, target)
	}
	return failure("link", name, unix.Linkat(p.folder, p.base, unix.AT_FDCWD, target, 0))
}

func (f *Folder) exchange(stage tree, folder replica.Name, steps []*step) error {
	crashPoint()
	err := f.tree.making(folder.Dir(), folderMode, func(fd int) error {
		staged, live := byPath(stage.path(folder)), place{fd, folder.Base()}
		err := exchange(staged, live)
		if errors.Is(err, unix.ENOENT) {
			err = unix.Renameat(staged.folder, staged.base, live.folder, live.base)
		}
		return failure("swap", folder, err)
	})
	if err != nil {
		return err
	}
	f.tree.prune(folder)
	for _, s := range steps {
		if s.hasDraft() {
			crashPoint()
			_ = os.Remove(f.draftPath(s.Draft)) // else Draft or Tidy does
		}
	}
	return nil
}
