package fetch

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/ports"
)

const (
	// answerLife lets a new origin's set use the lookup that decided what kind of origin it is.
	answerLife = time.Second
	// lookupTime is past the system resolver's own retries.
	lookupTime = 30 * time.Second
)

// names holds the latest answer.
type names struct {
	mu    sync.Mutex
	host  string
	addrs []netip.Addr
	at    time.Time
}

// Addresses looks up a URL's host. The zero address stands for the parent proxy.
func (e *Engine) Addresses(ctx context.Context, u *url.URL) ([]netip.Addr, error) {
	if e.Upstream.Proxied(u) {
		return []netip.Addr{{}}, nil
	}
	n, host := &e.names, u.Hostname()
	n.mu.Lock()
	addrs, known := n.addrs, n.host == host && e.Clock.Now().Sub(n.at) < answerLife
	n.mu.Unlock()
	if known {
		return addrs, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	addrs, err := e.Resolver.Lookup(ctx, host)
	if err == nil {
		n.mu.Lock()
		n.host, n.addrs, n.at = host, addrs, e.Clock.Now()
		n.mu.Unlock()
	}
	return addrs, err
}

// LookUp starts the lookups that are due in a set, for a request. It must be called within Do.
func (e *Engine) LookUp(set *pool.Set, origin *pool.Mirror) {
	e.resolveAll(set, set.Lookups(e.Clock.Now(), origin))
}

// Resolved gives a channel that is closed when any set's endpoints next change. It must be called within Do.
func (e *Engine) Resolved() <-chan struct{} { return e.endpoints.Next() }

func (e *Engine) resolveAll(set *pool.Set, mirrors []*pool.Mirror) {
	for _, m := range mirrors {
		e.group.Go(func(ctx context.Context) { e.resolve(ctx, set, m) })
	}
}

func (e *Engine) resolve(ctx context.Context, set *pool.Set, m *pool.Mirror) {
	r := pool.Resolution{Egress: e.Network.Site().Egress}
	var canonical sync.WaitGroup
	if set.Pool && !e.Upstream.Proxied(m.URL) {
		canonical.Go(func() { r.Canonical, _ = e.Resolver.Canonical(ctx, m.URL.Hostname()) }) // without it, twins only count twice
	}
	addrs, err := e.Addresses(ctx, m.URL)
	if r.Addrs = addrs; err != nil {
		r.Failure, r.Gone = pool.Failf(pool.Unresolved, "cannot resolve its name: %v", err), errors.Is(err, ports.ErrNoSuchHost)
	}
	canonical.Wait()
	e.Do(func(now time.Time) {
		set.Resolved(now, m, r)
		e.resolveAll(set, set.MoreLookups())
		e.endpoints.Raise()
		e.stepLocked(schedule.Resolved{Set: set})
	})
}
