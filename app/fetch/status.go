package fetch

import (
	"maps"
	"slices"

	"aptriever/domain/status"
)

// shownFills is as many as fit on a page.
const shownFills = 20

// Fills describes the oldest downloads of listed files, and counts all downloads.
func (e *Engine) Fills() (fills []status.Fill, queued int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	ids := slices.Sorted(maps.Keys(e.files))
	for _, id := range ids[:min(len(ids), shownFills)] {
		f := e.files[id]
		fill := status.Fill{Archive: f.Set.Name}
		if fill.Have, fill.Size = f.progress(); !f.Discreet {
			fill.Name = f.Path.Base()
		}
		fills = append(fills, fill)
	}
	return fills, len(e.fills)
}
