package archive

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/pool"
	"aptriever/domain/predict"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

const (
	// givenLife is how long a release is taken to be the one that a client has: longer than any update takes.
	givenLife = time.Hour
	// mostGiven bounds the memory of who was given what. Past it, clients are taken to have the release that is held.
	mostGiven = 100_000
)

// A Client is one connection.
type Client struct {
	Addr netip.Addr

	given    givens
	first    atomic.Pointer[predict.Suite] // that it asked for
	unlisted atomic.Int32                  // packages that it wanted and no index listed
}

// A Request is a client's path within an archive.
type Request struct {
	Client  *Client
	Archive *Archive
	Origin  *pool.Mirror // the one that the client named, or the seed
	Path    route.Path
	Turn    fetch.Turn
	Agent   string
	At      time.Time
	Since   time.Time // when its client came
	// Redirectable is set for a client that is sent back for a cold file, and so shows its next request.
	Redirectable bool
	Pipelines    bool // it asks for many files at once, as apt does
	Follows      bool // it comes back from aptriever's redirect
	Head         bool // no body is wanted
	Patient      bool // it had rather wait for an index than have an unlisted file
}

// givens remembers which releases were served: on one connection, or to each address.
type givens struct {
	mu     sync.RWMutex
	bodies map[recipient]gift
}

type recipient struct {
	archive *Archive
	addr    netip.Addr
	folder  route.Path // a client has either InRelease or Release
}

type gift struct {
	path route.Path
	body *release.Body
	at   time.Time
}

func (g *givens) put(to recipient, what gift) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.bodies == nil || len(g.bodies) >= mostGiven {
		g.bodies = map[recipient]gift{}
	}
	g.bodies[to] = what
}

func (g *givens) get(to recipient) gift {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.bodies[to]
}

// tidy lets go of old releases.
func (g *givens) tidy(now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for to, what := range g.bodies {
		if now.Sub(what.at) > givenLife {
			delete(g.bodies, to)
		}
	}
}

func (r *Request) recipient(p route.Path) recipient {
	return recipient{r.Archive, r.Client.Addr, p.Dir()}
}

func (r *Request) give(p route.Path, body *release.Body) {
	if body.Release == nil {
		body = &release.Body{} // only that it does not parse is worth its memory
	}
	to, what := r.recipient(p), gift{p, body, r.At}
	r.Client.given.put(to, what)
	r.Archive.given.put(to, what)
}

// gift gives what the client was served lately: on this connection, as several may share an address, or else on any.
func (r *Request) gift(p route.Path) gift {
	to := r.recipient(p)
	what := r.Client.given.get(to)
	if what.body == nil {
		what = r.Archive.given.get(to)
	}
	if what.path != p || r.At.Sub(what.at) > givenLife {
		return gift{}
	}
	return what
}

// Given implements catalog.Asker.
func (r *Request) Given(p route.Path) *release.Body { return r.gift(p).body }
