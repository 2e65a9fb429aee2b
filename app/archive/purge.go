package archive

import (
	"slices"

	"aptriever/domain/address"
	"aptriever/domain/catalog"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/ports"
)

// Traces are all that may be kept for one path. The store need not have the files.
type Traces struct {
	Files    []ports.Key
	Releases []string // the names of their records
}

// TracesOf finds what is kept for a target, whichever client asked for it. It contacts nobody.
func (r *Registry) TracesOf(target route.Target, login string) (traces Traces) {
	for _, reach := range r.reaches() {
		for _, rt := range r.routesOf(target, Caller{Reach: reach, Login: login}) {
			rt.Archive.trace(rt.Path, &traces)
		}
	}
	return traces
}

// reaches gives each reach that a client can have, as a private origin has an archive for each.
func (r *Registry) reaches() []address.Reach {
	site := r.Engine.Network.Site()
	all := []address.Reach{address.Operator, {Also: r.Config.AllowOrigins}}
	for _, subnet := range slices.Concat(site.Subnets, site.Bridges) {
		all = append(all, site.ReachOf(subnet.Addr(), r.Config.AllowOrigins))
	}
	return all
}

// routesOf gives both archives of an origin, as only a lookup would tell whether that is public or private.
func (r *Registry) routesOf(target route.Target, caller Caller) []Route {
	switch rt, ok := r.Route(target, caller, r.Engine.Clock.Now()); {
	case !ok:
		return nil
	case rt.Archive != nil:
		return []Route{rt}
	default:
		return []Route{
			{Archive: r.newDemanded(rt.key, rt.reach), Path: rt.Path},
			{Archive: r.newDemanded(rt.private(), rt.reach), Path: rt.Path},
		}
	}
}

func (a *Archive) trace(p route.Path, traces *Traces) {
	if elected, isRelease := release.PathOf(p); isRelease && slices.Contains(a.State.List(a.releaseFolder()), a.recordOf(elected)) {
		traces.Releases = appendNew(traces.Releases, a.recordOf(elected))
		return
	}
	if f := a.known().Locate(p, everyClient{a.known()}, catalog.Terms{Settled: true}); !f.Digest.IsZero() {
		traces.Files = appendNew(traces.Files, a.key(f.Digest))
	}
	if key, ok := a.Engine.Receipt(a.source, p); ok {
		traces.Files = appendNew(traces.Files, key)
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// everyClient has been given each release that is held.
type everyClient struct{ *catalog.Catalog }

func (c everyClient) Given(suite route.Path) *release.Body { return c.History(suite).Held() }

// TableNames gives the names of the notes that are tables.
func (r *Registry) TableNames() (names []string) {
	r.tables.mu.Lock()
	defer r.tables.mu.Unlock()
	for key := range r.tables.entries {
		names = append(names, tableName(key))
	}
	return names
}
