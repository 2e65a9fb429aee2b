package diskstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/digest"
	"aptriever/domain/space"
	"aptriever/ports"
)

var errStopped = errors.New("the walk was stopped")

// Walk visits only files that have a name and a place which the store gives, so nobody else's is ever evicted.
func (s *Store) Walk(visit func(ports.Item) bool) error {
	var errs []error
	for _, space := range s.layout.spaces() {
		// Files move from the drafts to the blobs, so looking in that order misses none.
		folders := []string{s.layout.drafts(space)}
		for i := range 256 {
			folders = append(folders, fmt.Sprintf("%s/blobs/%02x", s.layout.space(space), i))
		}
		for i, folder := range folders {
			err := s.walkFolder(folder, ports.Item{Space: space, Draft: i == 0}, visit)
			if errors.Is(err, errStopped) {
				return nil
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (s *Store) walkFolder(folder string, item ports.Item, visit func(ports.Item) bool) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !resumableName(entry.Name()) {
			continue
		}
		info, gone := entry.Info()
		if gone != nil {
			continue
		}
		item.Digest, _ = digest.Parse(entry.Name())
		item.Size, item.Used = draftfile.Allocated(info), info.ModTime()
		if !visit(item) {
			return errStopped
		}
	}
	return err
}

// spaces gives the shared space and each private one.
func (l layout) spaces() []string {
	spaces := []string{""}
	entries, _ := os.ReadDir(l.private())
	for _, entry := range entries {
		if entry.IsDir() && validSpace(entry.Name()) {
			spaces = append(spaces, entry.Name())
		}
	}
	return spaces
}

// Disk describes the file system.
func (s *Store) Disk() (space.Disk, error) { return draftfile.Disk(s.layout.root) }
