package archive

import (
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

const (
	// releaseBudget bounds the releases that all on-demand archives hold: clients choose those
	// origins, and a release takes up to nine times its size in memory.
	releaseBudget = 64_000_000
	// leastRelease is what even an empty one counts as.
	leastRelease = 2000
)

var errReleaseBudget = pool.Failf(pool.Busy,
	"the releases of the on-demand origins in use come to more than the limit of %d MB", releaseBudget/1_000_000)

// affords reports whether there is room for a new release at a path. One that takes the place of another of about its
// size always has room, at the price of the archive's earlier releases.
func (a *Archive) affords(p route.Path, size int) bool {
	if !a.source.Discreet || a.makeRoom(size) {
		return true
	}
	a.shed()
	h := a.known().History(p)
	return h != nil && size <= len(h.Held().File)*9/8+leastRelease || a.makeRoom(size)
}

// shed keeps only the current release of each suite.
func (a *Archive) shed() {
	a.mu.Lock()
	defer a.mu.Unlock()
	var changed []*release.History
	a.Engine.Do(func(time.Time) {
		for _, s := range a.suites {
			if h := s.history; len(h.Bodies) > 1 {
				h.Bodies = []*release.Body{h.Held()}
				changed = append(changed, new(*h))
			}
		}
	})
	a.publish(changed...)
}

// makeRoom has idle origins make way for so many bytes, and reports whether that was enough. They stay on disk.
func (a *Archive) makeRoom(size int) bool {
	a.demandMu.Lock()
	defer a.demandMu.Unlock()
	over, now := size-releaseBudget, a.Engine.Clock.Now()
	for _, d := range a.demanded {
		over += d.archive.releaseBytes()
	}
	for key, d := range a.demanded {
		if over > 0 && d.archive != a && d.idle(now) > demandIdle {
			over -= d.archive.releaseBytes()
			a.dismiss(key)
		}
	}
	return over <= 0
}

func (a *Archive) releaseBytes() (total int) {
	for _, h := range a.catalog.Load().Histories() {
		for _, body := range h.Bodies {
			total += max(len(body.File)+len(body.Signature), leastRelease)
		}
	}
	return total
}
