package disktree

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
)

// An attic is the folder beside a replica to which obsolete files are moved. Without an ending, there is none.
type attic struct {
	beside tree
	ending string
}

func (f *Folder) attic(ending string) attic { return attic{f.tree, ending} }

// take moves a file in. If its name is taken, it gets a number, as in name.~1~.
func (a attic) take(file place, name replica.Name) error {
	top := a.beside + tree(a.ending)
	err := os.MkdirAll(string(top), folderMode)
	if err == nil {
		err = top.making(name.Dir(), folderMode, func(fd int) error {
			err := file.carryTo(place{fd, file.base})
			for n := 1; errors.Is(err, unix.EEXIST); n++ {
				err = file.carryTo(place{fd, fmt.Sprintf("%s.~%d~", file.base, n)})
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("moving it to %s: %v", top, err) //nolint:errorlint // what is missing there must not pass for a file that is gone
	}
	return nil
}

// carryTo is moveTo, also to another file system.
func (p place) carryTo(to place) error {
	if p.isSame(to) { // from a swap that was cut short
		return p.unlink()
	}
	if err := p.moveTo(to); !errors.Is(err, unix.EXDEV) {
		return err
	}
	if err := p.copyTo(to); err != nil {
		return err
	}
	return p.unlink()
}

func (p place) copyTo(to place) error {
	source, info, err := p.open(replica.Name(p.base))
	if err != nil {
		return err
	}
	defer source.Close()
	fd, err := unix.Openat(to.folder, to.base, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(info.Mode().Perm()))
	if err != nil {
		return err
	}
	target := os.NewFile(uintptr(fd), to.base)
	_, err = io.Copy(target, source)
	if err = errors.Join(err, to.setTime(info.ModTime()), target.Sync(), target.Close()); err != nil {
		_ = to.unlink()
	}
	return err
}
