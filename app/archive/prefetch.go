package archive

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/background"
	"aptriever/domain/catalog"
	"aptriever/domain/event"
	"aptriever/domain/predict"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/ports"
)

const habitsRecord = "habits"

// habits guards what clients have taken lately.
type habits struct {
	loading sync.Once
	mu      sync.Mutex
	predict.Habits
	changed bool

	unused sync.Map // the keys of prefetched files that no client has had
	any    atomic.Bool
}

func (r *Registry) withHabits(use func(h *predict.Habits)) {
	h := &r.habits
	h.mu.Lock()
	defer h.mu.Unlock()
	h.loading.Do(func() {
		r.State.Load(habitsRecord, &h.Habits)
		h.Expire(r.Engine.Clock.Now())
	})
	use(&h.Habits)
	h.changed = true
	r.saveLater()
}

func (r *Registry) saveHabits() {
	h := &r.habits
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.changed {
		h.Expire(r.Engine.Clock.Now())
		r.State.Save(habitsRecord, &h.Habits)
		h.changed = false
	}
}

func (a *Archive) suiteAt(p route.Path) predict.Suite {
	return predict.Suite{Archive: a.source.ID, Path: p}
}

func (r *Registry) learns() bool { return r.Config.Prefetch && !r.Engine.Offline }

// prefetches reports whether the link has room for guesses.
func (a *Archive) prefetches() (roomy bool) {
	a.Engine.Do(func(time.Time) { roomy = a.set().Roomy() })
	return roomy && a.learns()
}

// beginUpdate starts, at a connection's first release, the elections that followed it last time.
func (r *Request) beginUpdate(p route.Path) {
	a, first := r.Archive, r.Archive.suiteAt(p)
	if !a.learns() || !r.Client.first.CompareAndSwap(nil, &first) {
		return
	}
	var siblings []predict.Suite
	a.withHabits(func(h *predict.Habits) { siblings = h.Begins(r.At, r.Client.Addr.String(), first) })
	for _, s := range siblings {
		if s.Archive == a.source.ID {
			a.electAhead(s.Path, r)
		} else if m, named := a.names[s.Archive]; named {
			m.archive.electAhead(s.Path, &Request{Origin: m.mirror})
		}
	}
}

func (a *Archive) electAhead(p route.Path, r *Request) {
	if a.prefetches() {
		a.elect(p, r.Origin)
	}
}

// continueUpdate notes a further release that a connection has been given.
func (r *Request) continueUpdate(p route.Path) {
	if first, next := r.Client.first.Load(), r.Archive.suiteAt(p); first != nil && *first != next {
		r.Archive.withHabits(func(h *predict.Habits) { h.GoesOn(r.At, r.Client.Addr.String(), *first, next) })
	}
}

// renew follows an election. A new release brings the indexes that clients took from the old one, and
// with keep_warm the new versions of their packages.
func (a *Archive) renew(p route.Path, body *release.Body) {
	var taken []route.Path
	var renewed bool
	if a.learns() {
		a.withHabits(func(h *predict.Habits) { taken, renewed = h.Elected(a.Engine.Clock.Now(), a.suiteAt(p), body.Digest) })
	}
	if !renewed || !a.prefetches() {
		return
	}
	for _, name := range taken {
		if file, listed := body.Find(name); listed {
			a.prefetch(&catalog.Finding{Suite: a.known().History(p), Body: body, File: file, Listing: file.Listing})
		}
	}
	if a.Config.KeepWarm {
		for _, index := range a.known().Renewed(p) {
			a.keepWarm(index, taken)
		}
	}
}

func (a *Archive) keepWarm(index catalog.Index, taken []route.Path) {
	variants := slices.Clone(index.Variants)
	if i := slices.IndexFunc(variants, func(f *release.File) bool { return slices.Contains(taken, f.Name) }); i >= 0 {
		variants[0], variants[i] = variants[i], variants[0] // that one is coming anyway
	}
	r := a.read(index, variants, a.Engine.Prefetch(), collecting)
	a.group.Go(func(ctx context.Context) {
		if background.Await(ctx, r.done) {
			var files []route.Path
			a.withHabits(func(h *predict.Habits) { files = h.Warm(a.source.ID, r.shelf) })
			a.prefetchPackages(files)
		}
	})
}

// prefetchPackages fetches listed files that the store lacks, as far as they would not crowd out what is there.
func (a *Archive) prefetchPackages(files []route.Path) {
	room := a.Engine.Store.Room()
	for _, p := range files {
		f := a.known().Locate(p, nobody{}, catalog.Terms{Settled: true})
		if f.Listed() && f.Size <= room && a.prefetch(&f) {
			room -= f.Size
		}
	}
}

// nobody is a client that has been given nothing.
type nobody struct{}

func (nobody) Given(route.Path) *release.Body { return nil }

// prefetch starts a listed file for no client, and reports whether it had to.
func (a *Archive) prefetch(f *catalog.Finding) bool {
	if f.Suite == nil || a.Engine.Store.Has(a.key(f.Digest)) {
		return false
	}
	fill, cache, failure := a.Engine.Want(a.attempts(f, a.seed)[0], a.Engine.Prefetch())
	if failure.Failed() {
		return false
	}
	fill.Release()
	if cache == event.Miss {
		a.habits.any.Store(true)
		a.habits.unused.Store(a.key(f.Digest), true)
	}
	return cache == event.Miss
}

// claimPrefetched reports whether a file was prefetched, and this is its first use.
func (r *Registry) claimPrefetched(key ports.Key) bool {
	if !r.habits.any.Load() {
		return false
	}
	_, first := r.habits.unused.LoadAndDelete(key)
	return first
}

// learn notes a client's request for a listed file, and fetches what is likely to follow.
func (t *Ticket) learn() {
	a, f := t.Archive, &t.finding
	switch {
	case !a.learns() || t.Follows || t.Head:
	case f.File != nil:
		a.withHabits(func(h *predict.Habits) { h.TookIndex(a.suiteAt(f.Suite.Path), f.File.Name) })
	default:
		if a.Config.KeepWarm {
			a.withHabits(func(h *predict.Habits) { h.TookPackage(t.At.Truncate(time.Hour), a.source.ID, t.Path) })
		}
		t.predict()
	}
}
