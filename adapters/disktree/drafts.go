package disktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/digest"
	"aptriever/domain/replica"
	"aptriever/domain/span"
	"aptriever/ports"
)

// draftsOf gives the folder in which a mode's drafts wait between runs.
func draftsOf(mode Mode) replica.Name {
	if mode == Visiting {
		return statePath(visitsFolder)
	}
	return statePath(draftsFolder)
}

func (f *Folder) draftName(id digest.Digest) replica.Name {
	return f.drafts.Join(replica.Name(id.String()))
}

func (f *Folder) draftPath(id digest.Digest) string { return f.tree.path(f.draftName(id)) }

// Draft opens a file to be.
func (f *Folder) Draft(id digest.Digest, size int64) (ports.Draft, span.Set, error) {
	if id.IsZero() {
		return nil, nil, fmt.Errorf("a draft without a digest: %w", fs.ErrInvalid)
	}
	f.unopened.Delete(f.draftName(id))
	file, err := f.lockDraft(id)
	if err != nil {
		return nil, nil, err
	}
	if isUnfit(file, size) {
		if err := errors.Join(file.Remove(), file.Close()); err != nil {
			return nil, nil, err
		}
		return f.Draft(id, size)
	}
	if size < 0 {
		draft, err := draftfile.Begin(file, size, stay)
		return draft, nil, err
	}
	return draftfile.Resume(file, size, stay)
}

// stay leaves a committed draft where it is, until its batch comes.
func stay(*draftfile.File, digest.Digest) error { return nil }

// isUnfit reports whether a draft cannot be carried on: its size is unknown, or a crash has left it a second name, perhaps in the tree.
func isUnfit(file draftfile.File, size int64) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(file.Fd()), &stat) == nil && (stat.Nlink > 1 || size < 0 && stat.Size > 0)
}

// lockDraft makes the drafts' folder if need be, as every visitor that leaves removes it if it is empty.
func (f *Folder) lockDraft(id digest.Digest) (file draftfile.File, err error) {
	if f.mode == Reading {
		return draftfile.Lock(f.temporary+"/"+id.String(), os.O_CREATE, fileMode)
	}
	for range tries {
		if err = f.markUnsynced(); err == nil {
			file, err = draftfile.Lock(f.draftPath(id), os.O_CREATE, fileMode)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err := f.state.make(f.drafts); err != nil {
			return file, err
		}
	}
	return file, err
}

// Tidy leaves a visitor's drafts for a week, as another may come back for them.
func (f *Folder) Tidy(all bool) {
	if f.mode == Reading {
		return
	}
	drafts, _ := f.listDrafts()
	for _, name := range drafts {
		if _, unopened := f.unopened.Load(name); !all && !unopened {
			continue
		}
		// Not the time of modification, which is upstream's from just before a draft is published.
		stat, err := byPath(f.tree.path(name)).stat()
		if err == nil && (f.mode == Writing || time.Since(time.Unix(stat.Ctim.Unix())) > draftfile.Life) {
			_ = draftfile.RemoveUnlessTaken(f.tree.path(name)) // else a later run does
		}
	}
}

// Free gives the room on the file system that has the folder, or would have it.
func (f *Folder) Free() (int64, error) {
	dir := string(f.tree)
	disk, err := draftfile.Disk(dir)
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		disk, err = draftfile.Disk(dir)
	}
	drafts, _ := f.listDrafts()
	for _, name := range drafts {
		if info, err := os.Lstat(f.tree.path(name)); err == nil {
			disk.Free += draftfile.Allocated(info)
		}
	}
	return disk.Free, err
}

func (f *Folder) listDrafts() (drafts, marks []replica.Name) {
	entries, _ := os.ReadDir(f.tree.path(f.drafts))
	for _, entry := range entries {
		name := f.drafts.Join(replica.Name(entry.Name()))
		if _, err := digest.Parse(entry.Name()); err == nil {
			drafts = append(drafts, name)
		} else if strings.HasPrefix(entry.Name(), markPrefix) {
			marks = append(marks, name)
		}
	}
	return drafts, marks
}
