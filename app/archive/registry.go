package archive

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/app/records"
	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/route"
	"aptriever/ports"
)

// Keyrings holds the keyring of each archive and pool that has one, by name.
type Keyrings map[string]ports.Keyring

// Parts are what archives work with.
type Parts struct {
	Config     *config.Config
	Engine     *fetch.Engine
	State      *records.Book
	Notes      ports.Notes
	Keyrings   Keyrings
	Decompress ports.Decompress
	Directory  ports.Directory
	Log        *slog.Logger
}

// A Registry holds all archives, and finds the one that a request means.
type Registry struct {
	Parts
	group    *background.Group
	tables   *tables
	given    givens
	scanners chan struct{}
	stale    atomic.Int64 // when a release was last served stale, if none was confirmed since; Unix seconds
	scoring  atomic.Bool  // a write of the scores is due
	salt     func() []byte
	site     site
	habits   habits

	named   []*Archive
	names   map[string]member
	aliases atomic.Pointer[route.Aliases[member]]

	demandMu sync.RWMutex
	demanded map[demandKey]*demand
}

// A member is a mirror with its archive.
type member struct {
	archive *Archive
	mirror  *pool.Mirror
}

// NewRegistry makes the configured archives, or else the pools. It contacts nobody.
func NewRegistry(parts Parts) *Registry {
	r := &Registry{
		Parts: parts, group: background.NewGroup(), tables: newTables(parts.Notes, parts.Log), scanners: make(chan struct{}, 2),
		names: map[string]member{}, demanded: map[demandKey]*demand{},
	}
	r.salt = sync.OnceValue(r.loadSalt)
	for _, archive := range r.Config.Archives {
		r.addConfigured(archive)
	}
	if len(r.Config.Archives) == 0 {
		r.State.Load(siteRecord, &r.site.kept)
		for _, plan := range pool.Plans() {
			r.addPool(plan)
		}
	}
	r.restoreScores()
	r.buildAliases()
	return r
}

func (r *Registry) addConfigured(c config.Archive) {
	var members []pool.Member
	for _, u := range c.Mirrors {
		members = append(members, pool.Member{URL: u, Source: pool.Configured, Reach: address.Operator})
	}
	source := &fetch.Source{Set: r.Engine.NewSet(c.Name, members...), ID: c.Name, Logins: map[*pool.Mirror]string{}}
	for _, m := range source.Set.Mirrors {
		if login := c.Authorization(m.URL); login != "" {
			source.Logins[m], source.Space = login, r.spaceOf(c.Name)
		}
	}
	a := r.newArchive(source, r.Keyrings[c.Name])
	r.named, r.names[c.Name] = append(r.named, a), member{a, a.seed}
}

func (r *Registry) buildAliases() {
	r.Engine.Do(func(time.Time) {
		aliases := route.Aliases[member]{}
		for _, a := range r.named {
			secret := a.set().Secure()
			for _, m := range a.set().Mirrors {
				aliases.Add(m.URL, secret, member{a, m})
			}
		}
		r.aliases.Store(&aliases)
	})
}

// Names gives the names that clients can ask for archives by.
func (r *Registry) Names() []string { return slices.Sorted(maps.Keys(r.names)) }

// Close ends all elections and readings, and saves the scores.
func (r *Registry) Close() {
	r.group.Close()
	for _, a := range r.all() {
		for _, h := range a.catalog.Load().Histories() {
			a.save(h.Path, 0)
		}
	}
	if r.scoring.Load() {
		r.saveScores()
		r.saveHabits()
	}
}

func (r *Registry) all() []*Archive {
	all := slices.Clone(r.named)
	r.demandMu.RLock()
	defer r.demandMu.RUnlock()
	for _, d := range r.demanded {
		all = append(all, d.archive)
	}
	return all
}

// Listed gives a test of whether any known release or index lists a digest.
func (r *Registry) Listed() func(digest.Digest) bool {
	set := r.tables.listed()
	for _, a := range r.all() {
		for _, h := range a.known().Histories() {
			for _, file := range h.Held().Files() {
				set = append(set, shortOf(file.Digest))
			}
		}
	}
	slices.Sort(set)
	return set.has
}

// Tidy lets go of what is remembered about clients and files that are gone.
func (r *Registry) Tidy(ctx context.Context) {
	r.given.tidy(r.Engine.Clock.Now())
	r.habits.unused.Clear()
	r.Engine.TidyReceipts(ctx)
}
