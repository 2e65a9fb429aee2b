package archive

import (
	"context"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// guessAfter unlisted packages, a client's download is large enough to pay for the indexes that it has from elsewhere.
const guessAfter = 8

func (r *Request) locate() catalog.Finding {
	a, terms := r.Archive, catalog.Terms{Settled: true}
	if !a.Engine.Offline {
		terms = catalog.Terms{Since: r.At.Add(-a.Engine.K.Confirmed), Connected: r.Since, Settled: a.set().Pool}
	}
	if a.inFleet() {
		return r.locateInFleet(terms)
	}
	return a.known().Locate(r.Path, r, terms)
}

// doubts reports whether there is more to find out about a path.
func (r *Request) doubts(f *catalog.Finding) bool { return !f.Final() || r.asksFleet(f) }

// search finds out what a path means, after doing whatever could change a finding.
func (r *Request) search(ctx context.Context, f catalog.Finding) catalog.Finding {
	a := r.Archive
	if r.asksFleet(&f) {
		r.catchUp(ctx)
		f = r.locate()
	}
	if len(f.Doubted) > 0 {
		a.confirm(ctx, f.Doubted, r.Origin)
		f = r.locate()
	}
	if len(f.Unread) > 0 {
		a.awaitQuick(ctx)
		f = r.locate()
	}
	if len(f.Unread) > 0 {
		a.readImplied(f.Unread, r.Turn, r.Patient || a.inFleet())
		a.awaitQuick(ctx)
		f = r.locate()
	}
	return f
}

// guessReleases elects the releases that a client with lists from elsewhere is likely to have.
func (r *Request) guessReleases() {
	a := r.Archive
	if !catalog.IsPackage(r.Path) || r.Client.unlisted.Add(1) != guessAfter || a.known().Covers(r.Path) || a.slow() {
		return
	}
	a.mu.Lock()
	due := r.At.Sub(a.guessed) > time.Hour
	if due {
		a.guessed = r.At
	}
	a.mu.Unlock()
	if due {
		a.group.Go(func(ctx context.Context) { a.confirm(ctx, catalog.GuessReleases(r.Path, r.Agent), r.Origin) })
	}
}

// attempts gives the ways to fetch a listed file, in order.
func (a *Archive) attempts(f *catalog.Finding, origin *pool.Mirror) []fetch.Listed {
	if f.File != nil {
		return a.indexAttempts(f.Suite.Path, f.Body, f.File, origin)
	}
	own := fetch.Listed{Source: a.source, Origin: origin, Path: f.Names[0], Listing: f.Listing, Arch: catalog.Arch(f.Names[0])}
	own.Changes = catalog.IsAlpine(own.Path)
	if lender := a.lender(f.Body); lender != nil {
		return []fetch.Listed{lender.lend(own, f.Suite.Path), own}
	}
	return []fetch.Listed{own}
}

func (a *Archive) indexAttempts(suite route.Path, body *release.Body, file *release.File, origin *pool.Mirror) (attempts []fetch.Listed) {
	for _, name := range catalog.NamesOf(suite, body, file) {
		attempts = append(attempts, fetch.Listed{
			Source: a.source, Origin: origin, Path: name, Listing: file.Listing, Arch: catalog.Arch(name), Changes: true,
		})
	}
	// A lender's mirrors have an index only if they have the same release.
	if lender := a.lender(body); lender != nil && lender.holds(suite, body) {
		return append([]fetch.Listed{lender.lend(attempts[0], suite)}, attempts...)
	}
	return attempts
}
