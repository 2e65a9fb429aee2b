package archive

import (
	"context"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// Direct is an archive for a caller in this process, who fetches its files itself.
type Direct struct {
	archive *Archive
	fetch.Canvass
}

// Direct gives the archive or pool of a name.
func (r *Registry) Direct(name string) Direct {
	m := r.names[name]
	return Direct{m.archive, fetch.Canvass{Source: m.archive.source, Origin: m.mirror}}
}

// Elect gives the current release at a path, never a stale one, and a way to ask only the mirror that has served it.
func (d Direct) Elect(ctx context.Context, p route.Path) (*release.Body, fetch.Canvass, pool.Failure) {
	d.Grow()
	el, _ := d.archive.elect(p, d.Origin)
	decision, winner := el.await(ctx), d.Canvass
	if h := d.archive.known().History(p); h != nil && h.Reference != nil {
		winner.Choice = pool.Choice{Origin: h.Reference.Mirror, First: h.Reference, Only: true}
	}
	return decision.Body, winner, decision.Failure
}

// Find looks for a package in the releases that are likely to list it. It gives no digest if none does.
func (d Direct) Find(ctx context.Context, p route.Path, codenames []string, turn fetch.Turn) digest.Listing {
	now := d.archive.Engine.Clock.Now()
	r := &Request{Client: &Client{}, Archive: d.archive, Origin: d.Origin, Path: p, Turn: turn, At: now, Since: now, Patient: true}
	d.archive.confirm(ctx, catalog.ReleasesFor(p, codenames), d.Origin)
	return r.search(ctx, r.locate()).Listing
}

// Grow has a pool find its mirrors.
func (d Direct) Grow() { d.archive.tend(d.archive.Engine.Clock.Now()) }
