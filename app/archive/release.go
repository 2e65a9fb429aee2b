package archive

import (
	"context"
	"time"

	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// mostSuites is many times what the largest distributions have.
const mostSuites = 1024

// An election is one that clients can wait for.
type election struct {
	decided chan struct{}
	release.Decide
}

func (el *election) await(ctx context.Context) release.Decide {
	if !background.Await(ctx, el.decided) {
		return release.Decide{Failure: fetch.FailureOf(ctx, ctx.Err())}
	}
	return el.Decide
}

func decided(d release.Decide) *election {
	el := &election{decided: make(chan struct{}), Decide: d}
	close(el.decided)
	return el
}

// elect starts an election, or joins the one in flight.
func (a *Archive) elect(p route.Path, origin *pool.Mirror) (*election, event.Cache) {
	if h := a.known().History(p); a.Engine.Offline && h != nil {
		return decided(release.Decide{Body: h.Held()}), event.Hit
	} else if a.Engine.Offline {
		return decided(release.Decide{Failure: fetch.ErrOffline}), event.Miss
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noticePurge(p)
	s := a.suites[p]
	switch {
	case s != nil && s.election != nil:
		return s.election, event.Tail
	case s == nil && len(a.suites) >= mostSuites:
		return decided(release.Decide{Failure: pool.Failf(pool.Busy, "the archive has more than the limit of %d suites", mostSuites)}), event.Miss
	case s == nil:
		s = &suite{history: &release.History{Path: p}}
		a.suites[p] = s
	}
	el := &election{decided: make(chan struct{})}
	s.election = el
	var m machine
	a.Engine.Do(func(time.Time) {
		m = release.NewElection(a.Engine.K, release.Terms{Set: a.set(), History: s.history, Origin: origin, Keyring: a.keyring != nil})
	})
	a.start(&poll{machine: m, suite: s, origin: origin, decided: func(d release.Decide) { a.conclude(s, p, d) }}, func() {})
	return el, event.Miss
}

func (a *Archive) conclude(s *suite, p route.Path, d release.Decide) {
	if d.Body != nil && d.Body.Release != nil && !d.Failure.Failed() {
		a.prove(p)
		a.tellFleet(p)
		a.seekLoan(p, d.Body)
		a.renew(p, d.Body)
	}
	a.mu.Lock()
	el := s.election
	s.election = nil
	a.mu.Unlock()
	el.Decide = d
	close(el.decided)
	a.considerSweep()
}

// confirm holds elections for some release paths at once.
func (a *Archive) confirm(ctx context.Context, paths []route.Path, origin *pool.Mirror) {
	var elections []*election
	for _, p := range paths {
		el, _ := a.elect(p, origin)
		elections = append(elections, el)
	}
	for _, el := range elections {
		el.await(ctx)
	}
}

// Freshness is what a client's Cache-Control allows.
type Freshness struct {
	MaxAge  time.Duration
	NoCache bool
}

// A Release is a release file for one client.
type Release struct {
	fetch.File
	Cache  event.Cache
	Age    time.Duration // of one that is reused or stale
	Parses bool
}

// Release answers a request for a release file that is elected under the path p.
func (r *Request) Release(ctx context.Context, p route.Path, wants Freshness) (Release, pool.Failure) {
	r.Archive.tend(r.At)
	r.beginUpdate(p)
	body, answer, failure := r.releaseBody(ctx, p, wants)
	if failure.Failed() {
		return answer, failure
	}
	r.give(p, body)
	r.continueUpdate(p)
	if indexes := r.Archive.known().Indexes(body); release.IsAlpine(p) && len(indexes) > 0 {
		r.readPassing(body, indexes[0].Variants[0])
	}
	data := body.File
	if r.Path.Base() == release.Signature {
		if data = body.Signature; len(data) == 0 {
			return answer, pool.Failf(pool.Missing, "the release has no detached signature")
		}
	}
	answer.File, answer.Parses = fetch.InMemory(data, fetch.Meta{Modified: body.Modified, ETag: body.Digest.ETag()}), body.Release != nil
	return answer, pool.Failure{}
}

func (r *Request) releaseBody(ctx context.Context, p route.Path, wants Freshness) (*release.Body, Release, pool.Failure) {
	a := r.Archive
	h := a.known().History(p)
	if given := r.Given(p); given != nil && given.Release != nil && r.Path.Base() == release.Signature {
		return given, Release{Cache: event.Reuse}, pool.Failure{}
	}
	since := r.Since
	if r.Client.given.get(r.recipient(p)).path == p {
		since = r.At // to ask twice is to begin another update
	}
	if h != nil && h.Reusable(r.At, wants.MaxAge, since) {
		return h.Held(), Release{Cache: event.Reuse, Age: max(0, r.At.Sub(h.Confirmed))}, pool.Failure{}
	}
	el, cache := a.elect(p, r.Origin)
	switch d := el.await(ctx); {
	case !d.Failure.Failed():
		a.stale.Store(0)
		return d.Body, Release{Cache: cache}, pool.Failure{}
	case d.Body != nil && h != nil && !wants.NoCache:
		a.stale.Store(r.At.Unix())
		return d.Body, Release{Cache: event.Stale, Age: r.At.Sub(h.Confirmed)}, pool.Failure{}
	case h == nil && d.Failure.HTTPStatus() >= 500 && r.hasOnlyPlain(p):
		// Only a 404 makes apt go on to the Release that can be served.
		return nil, Release{Cache: cache}, pool.Failf(pool.Missing, "%v; the stored release has no such file", d.Failure)
	default:
		return nil, Release{Cache: cache}, d.Failure
	}
}

func (r *Request) hasOnlyPlain(p route.Path) bool {
	h := r.Archive.known().History(p.Dir().Join(release.Plain))
	return h != nil && h.Stale(r.At, r.Archive.Engine.K) != nil
}
