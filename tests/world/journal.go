package world

import (
	"maps"
	"sync"
)

// A Load is what one host was asked since the reset.
type Load struct {
	Requests int
	Peak     int // the most requests answered at once, so the most busy connections

	open int
}

// A journal keeps each host's load.
type journal struct {
	mu    sync.Mutex
	loads map[string]Load
}

// Loads gives the load of each host that was asked anything, by name.
func (w *World) Loads() map[string]Load {
	w.journal.mu.Lock()
	defer w.journal.mu.Unlock()
	return maps.Clone(w.journal.loads)
}

// begin counts a request and gives its number at that host.
func (j *journal) begin(name string) (nth int, end func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.loads == nil {
		j.loads = map[string]Load{}
	}
	loads, l := j.loads, j.loads[name] // a request that outlasts a reset ends in the old map
	loads[name] = Load{Requests: l.Requests + 1, Peak: max(l.Peak, l.open+1), open: l.open + 1}
	return l.Requests + 1, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		l := loads[name]
		l.open--
		loads[name] = l
	}
}

func (j *journal) forget() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.loads = nil
}
