package archive

import (
	"context"
	"maps"
	"slices"
	"time"

	"aptriever/app/background"
	"aptriever/app/records"
	"aptriever/domain/catalog"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/domain/share"
)

const (
	// tellEvery renews a mark long before a lifecycle rule would expire it.
	tellEvery = time.Hour
	// mostMarks bounds the elections that a bucket can bring about.
	mostMarks = 256
)

// fleetNews is the latest look at which releases other nodes serve under some root.
type fleetNews struct {
	asked time.Time
	done  chan struct{}
}

func (a *Archive) inFleet() bool { return a.Engine.Fleet != nil && !a.Engine.Offline }

// sharesReleases is false for an archive with credentials, as its paths may be secret too.
func (a *Archive) sharesReleases() bool {
	return a.inFleet() && a.source.Space == "" && a.Engine.Fleet.Up()
}

// locateInFleet allows for a client that has had a newer release from another node.
func (r *Request) locateInFleet(terms catalog.Terms) catalog.Finding {
	recently := r.At.Add(-share.Lag)
	if terms.Since = recently; catalog.IsPackage(r.Path) {
		return r.Archive.known().Locate(r.Path, r, terms)
	}
	terms.Since = r.At
	return r.Archive.known().Locate(r.Path, lately{r, recently}, terms)
}

// lately is a client, who is taken to have only what it was given since some time.
type lately struct {
	*Request
	since time.Time
}

func (l lately) Given(p route.Path) *release.Body {
	if what := l.gift(p); what.at.After(l.since) {
		return what.body
	}
	return nil
}

// tellFleet marks a release path as one that clients use.
func (a *Archive) tellFleet(p route.Path) {
	now := a.Engine.Clock.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.suites[p]; a.sharesReleases() && now.Sub(s.told) > tellEvery {
		s.told = now
		root, _ := release.SuiteOf(p)
		rest, _ := p.Under(root)
		a.Engine.Fleet.Mark(a.topic(root), string(rest))
	}
}

// topic hides the root, where some vendors put a token.
func (a *Archive) topic(root route.Path) string {
	return records.Name(a.source.ID + " " + string(root))
}

// asksFleet reports whether a file may be listed in a release that only other nodes have served.
func (r *Request) asksFleet(f *catalog.Finding) bool {
	_, inSuite := r.Path.Before("dists")
	_, _, isIndex := catalog.SplitIndex(r.Path)
	return !f.Listed() && r.Archive.sharesReleases() && (inSuite || isIndex || catalog.IsPackage(r.Path))
}

// catchUp elects the releases that other nodes have marked and this one does not know. The marks are only hints.
func (r *Request) catchUp(ctx context.Context) {
	a, roots := r.Archive, catalog.GuessRoots(r.Path)
	a.mu.Lock()
	maps.DeleteFunc(a.fleet, func(_ route.Path, news fleetNews) bool { return r.At.Sub(news.asked) > share.Lag })
	news, isRecent := a.fleet[roots[0]]
	if !isRecent {
		news = fleetNews{r.At, make(chan struct{})}
		a.fleet[roots[0]] = news
		a.group.Go(func(ctx context.Context) {
			defer close(news.done)
			a.confirm(ctx, a.unknownMarks(ctx, roots), r.Origin)
		})
	}
	a.mu.Unlock()
	background.Await(ctx, news.done)
}

func (a *Archive) unknownMarks(ctx context.Context, roots []route.Path) (paths []route.Path) {
	for _, root := range roots {
		for _, text := range a.Engine.Fleet.Marks(ctx, a.topic(root), mostMarks) {
			p, _ := route.Clean(text) // a bad one is no release path
			if suite, isRelease := release.PathOf(root.Join(p)); isRelease && a.known().History(suite) == nil && !slices.Contains(paths, suite) {
				paths = append(paths, suite)
			}
		}
	}
	return paths
}
