package diskstore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"aptriever/adapters/internal/draftfile"
)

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
			_ = draftfile.RemoveUnlessTaken(filepath.Join(folder, entry.Name()))
		}
	}
}

func isLeftover(entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return temporaryName.MatchString(entry.Name()) ||
		resumableName(entry.Name()) && time.Since(info.ModTime()) > draftfile.Life
}
