// Package archive serves package repositories through the engine: it holds their elections,
// keeps their catalogs, and turns a client's path into a file to fetch.
package archive

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/fetch"
	"aptriever/app/records"
	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/ports"
)

// An Archive is a mirror set with its releases. An on-demand one is a whole origin, with any number of roots.
type Archive struct {
	*Registry
	source    *fetch.Source
	seed      *pool.Mirror
	keyring   ports.Keyring // may be nil
	discovery *discovery    // of a pool
	public    bool          // on demand, at public addresses, with no credentials

	loading  sync.Once
	catalog  atomic.Pointer[catalog.Catalog]
	proofs   atomic.Pointer[catalog.Proofs]
	saving   sync.Mutex
	unproved atomic.Int64 // when a search for a proof last failed, in Unix nanoseconds
	tended   atomic.Int64 // when tend last ran, in Unix nanoseconds

	// mu comes before the engine's lock.
	mu       sync.Mutex
	suites   map[route.Path]*suite
	readings map[readingKey]*reading
	serials  map[netip.Addr]*serial
	loans    map[*release.Body]*loan
	fleet    map[route.Path]fleetNews
	guessed  time.Time
	sweeping bool
}

// A suite is one release path.
type suite struct {
	history  *release.History // guarded by the engine's lock, as elections change it; the catalog has a copy
	election *election        // undecided
	saved    *release.History // what its record holds
	told     time.Time        // when the fleet last heard that it is in use
	polls    int              // elections and sweeps that are not closed
}

func (r *Registry) newArchive(source *fetch.Source, keyring ports.Keyring) *Archive {
	a := &Archive{
		Registry: r, source: source, seed: source.Set.Seed(), keyring: keyring,
		suites: map[route.Path]*suite{}, readings: map[readingKey]*reading{}, serials: map[netip.Addr]*serial{},
		loans: map[*release.Body]*loan{}, fleet: map[route.Path]fleetNews{},
	}
	a.catalog.Store(&catalog.Catalog{})
	a.proofs.Store(&catalog.Proofs{})
	return a
}

// Source says where the archive's files come from.
func (a *Archive) Source() *fetch.Source { return a.source }

func (a *Archive) set() *pool.Set { return a.source.Set }

func folderOf(id string) string { return "archives/" + records.Name(id) }

func (a *Archive) releaseFolder() string { return folderOf(a.source.ID) + "/releases" }

func (a *Archive) recordOf(p route.Path) string {
	return a.releaseFolder() + "/" + records.Name(string(p))
}

// known gives the catalog. What an earlier run left is read at the first request, so that starting takes no time.
func (a *Archive) known() *catalog.Catalog {
	a.loading.Do(a.load)
	return a.catalog.Load()
}

func (a *Archive) load() {
	var histories []*release.History
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, name := range a.State.List(a.releaseFolder()) {
		if h := new(release.History); a.State.Load(name, h) {
			h.Bodies = a.revive(h)
			a.suites[h.Path] = &suite{history: h, saved: new(*h)}
			histories = append(histories, new(*h))
		}
	}
	a.State.Load(a.proofRecord(), a.proofs.Load())
	a.publish(histories...)
}

// revive parses stored releases, and judges them again: the keyring may have changed.
func (a *Archive) revive(h *release.History) (bodies []*release.Body) {
	for _, stored := range h.Bodies {
		body, failure := a.judge(h.Path, stored.File, stored.Signature)
		if !failure.Failed() && body.Release != nil && (body.Trust != release.UnknownKey || a.set().Pool) {
			body.Modified = stored.Modified
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// publish gives requests a new catalog, and deletes the tables that it no longer has. The caller holds a.mu.
func (a *Archive) publish(changed ...*release.History) {
	old := a.catalog.Load()
	next := old.With(a.tables.of(a.source.Space), changed...)
	a.catalog.Store(next)
	for d := range next.Tables {
		a.tables.use(a.key(d))
	}
	for d := range old.Tables {
		a.tables.release(a.key(d))
	}
}

func (a *Archive) key(d digest.Digest) ports.Key { return a.source.KeyOf(d) }

func (a *Archive) slow() (slow bool) {
	a.Engine.Do(func(time.Time) { slow = a.set().Slow() })
	return slow
}
