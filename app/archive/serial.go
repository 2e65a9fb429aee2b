package archive

import (
	"context"
	"maps"
	"net/netip"
	"time"

	"aptriever/app/background"
	"aptriever/domain/catalog"
	"aptriever/domain/event"
	"aptriever/domain/predict"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

const (
	// serialLife is a pause after which a client is taken to have begun something else.
	serialLife = 30 * time.Second
	// mostSerial bounds the memory of the oracles. Further clients mostly want what those have made come.
	mostSerial = 8
	// mostUnheard is more packages than a base system has.
	mostUnheard = 4096
)

// A serial is a client that asks for one package at a time. The archive's lock guards it.
type serial struct {
	at      time.Time
	unheard []route.Path // requests that the oracle has not had yet
	busy    bool         // a goroutine is telling it
	missed  bool         // until then the store has had everything, and there is nothing to guess for
	oracle  *predict.Oracle
}

// predict tells the client's oracle of its request.
func (t *Ticket) predict() {
	a, f := t.Archive, &t.finding
	given := t.gift(f.Suite.Path).at
	if t.Pipelines || t.Cache == event.Hit && given.IsZero() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.serialOf(t.Client.Addr, t.At, given)
	if s == nil || len(s.unheard) == mostUnheard {
		return
	}
	s.unheard, s.missed = append(s.unheard, t.Path), s.missed || t.Cache != event.Hit
	if s.missed && !s.busy {
		s.busy = true
		indexes := t.indexesGiven()
		a.group.Go(func(ctx context.Context) { a.consult(ctx, s, indexes) })
	}
}

func (a *Archive) serialOf(client netip.Addr, now, given time.Time) *serial {
	s := a.serials[client]
	if s == nil && len(a.serials) >= mostSerial {
		return nil
	}
	if s == nil {
		a.group.Go(a.forgetSerials)
	}
	if s == nil || given.After(s.at) {
		s = &serial{}
		a.serials[client] = s
	}
	s.at = now
	return s
}

func (a *Archive) forgetSerials(ctx context.Context) {
	for left := true; left && background.Sleep(ctx, a.Engine.Clock, serialLife); {
		now := a.Engine.Clock.Now()
		a.mu.Lock()
		before := len(a.serials)
		maps.DeleteFunc(a.serials, func(_ netip.Addr, s *serial) bool { return now.Sub(s.at) >= serialLife })
		left = len(a.serials) == before && before > 0
		a.mu.Unlock()
	}
}

// indexesGiven gives the index that lists the ticket's package, and for apk the client's others, which may need it.
func (t *Ticket) indexesGiven() []catalog.Index {
	known, own := t.Archive.catalog.Load(), t.finding.Index
	indexes := []catalog.Index{own}
	for _, h := range known.Histories() {
		if body := t.Given(h.Path); body != nil && h.Path != own.Suite && release.IsAlpine(h.Path) && release.IsAlpine(own.Suite) {
			indexes = append(indexes, known.Indexes(body)...)
		}
	}
	return indexes
}

// consult tells an oracle what its client has asked for, and fetches what it guesses.
func (a *Archive) consult(ctx context.Context, s *serial, indexes []catalog.Index) {
	if s.oracle == nil && a.prefetches() {
		s.oracle = predict.NewOracle(a.shelves(ctx, indexes)...)
		a.Engine.Do(func(time.Time) { s.oracle.Worth = a.set().WaitInBytes() })
	}
	for {
		a.mu.Lock()
		unheard := s.unheard
		s.unheard, s.busy = nil, len(unheard) > 0
		oracle := s.oracle
		a.mu.Unlock()
		if len(unheard) == 0 {
			return
		}
		var files []route.Path
		for _, p := range unheard {
			if oracle != nil {
				files = append(files, oracle.Next(p)...)
			}
		}
		if len(files) > 0 && a.prefetches() {
			a.prefetchPackages(files)
		}
	}
}

func (a *Archive) shelves(ctx context.Context, indexes []catalog.Index) (shelves []predict.Shelf) {
	for _, index := range indexes {
		if stored := a.stored(index); len(stored) > 0 {
			if r := a.read(index, stored, a.Engine.Prefetch(), collecting); background.Await(ctx, r.done) {
				shelves = append(shelves, r.shelf)
			}
		}
	}
	return shelves
}
