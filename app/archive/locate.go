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
		terms = catalog.Terms{Since: r.At.Add(-a.Engine.K.Confirmed), Connected: r.Client.Since, Settled: a.set().Pool}
	}
	return a.known().Locate(r.Path, r, terms)
}

// search finds out what a path means, after doing whatever could change that.
func (r *Request) search(ctx context.Context) catalog.Finding {
	a, f := r.Archive, r.locate()
	if len(f.Doubted) > 0 {
		a.confirm(ctx, f.Doubted, r.Origin)
		f = r.locate()
	}
	if len(f.Unread) > 0 {
		a.awaitQuick(ctx)
		f = r.locate()
	}
	if len(f.Unread) > 0 {
		a.readImplied(f.Unread, r.Turn)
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
