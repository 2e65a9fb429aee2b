package archive

import (
	"cmp"
	"slices"
	"time"

	"aptriever/domain/status"
)

// Status describes the named archives, and then the on-demand ones by host.
func (r *Registry) Status() (archives []status.Archive) {
	all := r.all()
	slices.SortStableFunc(all[len(r.named):], func(a, b *Archive) int { return cmp.Compare(a.source.ID, b.source.ID) })
	r.Engine.Do(func(now time.Time) {
		for _, a := range all {
			archives = append(archives, status.ArchiveOf(now, a.set(), r.Engine.K))
		}
	})
	return archives
}

// Stale gives when a release was last served stale, if none has been confirmed since.
func (r *Registry) Stale() (at time.Time) {
	if seconds := r.stale.Load(); seconds > 0 {
		return time.Unix(seconds, 0)
	}
	return at
}
