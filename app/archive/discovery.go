package archive

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/app/records"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/ports"
)

const (
	siteRecord = "site"
	// tendEvery keeps the look at what is due off nearly every request.
	tendEvery = 250 * time.Millisecond
	// locationRetry is how soon a location service that has failed is asked again.
	locationRetry = time.Hour
)

// A discovery grows one pool. The archive's lock guards it.
type discovery struct{ pool.Muster }

// A site is where this machine is.
type site struct {
	mu    sync.Mutex
	kept  keptSite
	tried time.Time
	ec2   sync.Once
}

type keptSite struct {
	Location pool.Location `json:"location"`
	Found    time.Time     `json:"found,omitzero"`
}

func listRecord(list pool.List) string { return "lists/" + records.Name(string(list)) }

func (r *Registry) addPool(plan pool.Plan) {
	if !r.Config.Discovery {
		plan.Lists, plan.EC2 = nil, ""
	}
	d := &discovery{pool.Muster{
		Plan: plan, Rosters: map[pool.List]*pool.Roster{}, Added: r.Config.AdditionalMirrors[plan.Name()],
		Exclude: r.Config.ExcludeMirrors, Site: r.site.kept.Location, Shuffle: rand.Uint64(), //nolint:gosec // it only spreads load
	}}
	for _, list := range plan.Lists {
		d.Rosters[list] = &pool.Roster{}
		r.State.Load(listRecord(list), d.Rosters[list])
	}
	set := r.Engine.NewSet(plan.Name(), d.Members()...)
	set.Pool = true
	a := r.newArchive(&fetch.Source{Set: set, ID: plan.Name()}, r.Keyrings[plan.Name()])
	a.discovery, r.named = d, append(r.named, a)
	for i, seed := range plan.Seeds {
		r.names[seed.Name] = member{a, set.Mirrors[i]}
	}
}

// tend starts, behind a client's request, whatever is due for the archive.
func (a *Archive) tend(now time.Time) {
	last := a.tended.Load()
	if a.source.Discreet || a.Engine.Offline || now.UnixNano()-last < int64(tendEvery) || !a.tended.CompareAndSwap(last, now.UnixNano()) {
		return
	}
	a.saveLater()
	a.group.Go(func(context.Context) {
		a.discover(now)
		a.considerSweep()
	})
}

func (a *Archive) discover(now time.Time) {
	d := a.discovery
	if d == nil || len(d.Lists) == 0 || a.slow() {
		return
	}
	a.locateSite(now)
	if d.EC2 != "" {
		a.site.ec2.Do(func() { a.group.Go(a.findRegion) })
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	grown := false
	for _, roster := range d.Rosters {
		grown = grown || len(roster.Members) > 0
	}
	for list, roster := range d.Rosters {
		if roster.Due(now, grown) {
			roster.Tried = now
			a.group.Go(func(ctx context.Context) { a.fetchList(ctx, list) })
		}
	}
}

func (a *Archive) fetchList(ctx context.Context, list pool.List) {
	members, err := a.Directory.Mirrors(ctx, list)
	if err != nil {
		return // the last good copy stays, and the list is due again later
	}
	a.muster(func(m *pool.Muster) {
		m.Rosters[list].Replace(a.Engine.Clock.Now(), members)
		a.State.Save(listRecord(list), m.Rosters[list])
	})
}

// muster changes what a pool is made of, and brings the pool in line.
func (a *Archive) muster(change func(*pool.Muster)) {
	a.mu.Lock()
	change(&a.discovery.Muster)
	members := a.discovery.Members()
	a.Engine.Do(func(now time.Time) {
		if a.set().Enlist(now, members); a.tended.Load() > 0 {
			a.Engine.LookUp(a.set(), a.seed)
		}
	})
	a.mu.Unlock()
	a.buildAliases()
	if a.tended.Load() > 0 {
		a.considerSweep()
	}
}

// locateSite finds the site's country, if that is not known since the last network epoch.
func (r *Registry) locateSite(now time.Time) {
	s := &r.site
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.kept.Found) < r.Engine.K.SweepEvery || now.Sub(s.tried) < locationRetry {
		return
	}
	s.tried = now
	r.group.Go(func(ctx context.Context) {
		location, err := r.Directory.Location(ctx)
		if err != nil {
			return
		}
		s.mu.Lock()
		s.kept = keptSite{location, now}
		r.State.Save(siteRecord, s.kept)
		s.mu.Unlock()
		for _, a := range r.named {
			a.muster(func(m *pool.Muster) { m.Site = location })
		}
	})
}

// findRegion asks until it has an answer, as instance metadata may be late after a boot.
func (a *Archive) findRegion(ctx context.Context) {
	for pause := time.Second; pause <= time.Minute+4*time.Second; pause *= 2 {
		region, err := a.Directory.Region(ctx)
		if err == nil {
			a.muster(func(m *pool.Muster) { m.Region = region })
		}
		if err == nil || errors.Is(err, ports.ErrNotEC2) || !background.Sleep(ctx, a.Engine.Clock, pause) {
			return
		}
	}
}

// considerSweep starts a sweep if one is due, on the release that was confirmed last.
func (a *Archive) considerSweep() {
	histories := a.known().Histories()
	if a.source.Discreet || len(histories) == 0 {
		return
	}
	var moved, due bool
	a.mu.Lock()
	s := a.suites[histories[0].Path]
	a.Engine.Do(func(now time.Time) {
		moved = a.set().Moved(now)
		a.Engine.LookUp(a.set(), a.seed)
		due = !a.sweeping && s != nil && release.SweepDue(now, a.set(), a.Engine.K)
	})
	if due && !moved {
		a.sweep(s)
	}
	a.mu.Unlock()
	if moved {
		a.NewEpoch()
	}
}

// sweep starts a sweep. The caller holds a.mu.
func (a *Archive) sweep(s *suite) {
	a.sweeping = true
	a.start(&poll{machine: release.NewSweep(a.Engine.K, a.set(), s.history), suite: s, origin: a.seed}, func() {
		a.sweeping = false
		a.saveLater()
		a.group.Go(func(context.Context) { a.saveScores() })
	})
}

// NewEpoch forgets what was measured of all mirrors, and sweeps the archives that have been used.
func (r *Registry) NewEpoch() {
	now := r.Engine.Clock.Now()
	r.site.mu.Lock()
	r.site.kept.Found, r.site.tried = time.Time{}, time.Time{}
	r.site.mu.Unlock()
	for _, a := range r.named {
		histories := a.known().Histories()
		a.mu.Lock()
		r.Engine.Do(func(now time.Time) { a.set().Forget(now) })
		used := len(histories) > 0 && !r.Engine.Offline
		if used && !a.sweeping && a.suites[histories[0].Path] != nil {
			a.sweep(a.suites[histories[0].Path])
		}
		a.mu.Unlock()
		if used {
			a.discover(now)
		}
	}
}
