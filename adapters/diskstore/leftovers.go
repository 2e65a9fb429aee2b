package diskstore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// draftLife is how long an interrupted download is worth its space.
const draftLife = 7 * 24 * time.Hour

// removeLeftovers deletes the drafts that nobody will come back for. What it cannot delete waits for the next start.
func (l layout) removeLeftovers(ctx context.Context) {
	for _, space := range l.spaces() {
		removeLeftoversIn(ctx, l.drafts(space))
	}
}

func removeLeftoversIn(ctx context.Context, folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if ctx.Err() == nil && isLeftover(entry) {
			_ = removeUnlessTaken(filepath.Join(folder, entry.Name()))
		}
	}
}

func isLeftover(entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return temporaryName.MatchString(entry.Name()) ||
		resumableName(entry.Name()) && time.Since(info.ModTime()) > draftLife
}

func removeUnlessTaken(path string) error {
	file, err := lock(path, 0, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.remove()
}
