package archive

import (
	"aptriever/domain/pool"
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

// affords reports whether there is room for one more release. Idle origins make way for it, and stay on disk.
func (a *Archive) affords(size int) bool {
	if !a.source.Discreet {
		return true
	}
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
