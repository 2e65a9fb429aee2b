// Package httpmirror talks to mirrors over kept, pipelined HTTP/1.1 connections.
//
// A line queues exchanges and has at most one connection. The connection's goroutine reads each answer's head,
// follows it if it is a redirect, and otherwise lends the socket to whoever reads the body.
// One mutex guards all bookkeeping, since redirects move exchanges between lines. No I/O happens under it.
package httpmirror

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/ports"
)

var errClosed = errors.New("shutting down")

// Options are the operator's choices.
type Options struct {
	UserAgent string
	MaxRate   int64 // bytes a second over all connections; 0: no cap
	Proxy     config.Proxy
	Listeners func() []netip.AddrPort // never dialled; may be nil
	Via       string                  // how this process names itself to a parent proxy
}

// Upstream implements ports.Upstream.
type Upstream struct {
	options    Options
	dialer     *dialer
	goroutines sync.WaitGroup

	mu       sync.Mutex
	lines    map[lineGroup][]*line
	upgrades map[origin]origin // hosts that redirect to https
	closed   bool
}

var _ ports.Upstream = (*Upstream)(nil)

// New gives an Upstream with no connections.
func New(options Options, resolver ports.Resolver, network ports.Network) *Upstream {
	return &Upstream{
		options:  options,
		dialer:   newDialer(options, resolver, network),
		lines:    map[lineGroup][]*line{},
		upgrades: map[origin]origin{},
	}
}

// Apart gives an Upstream with connections of its own, under u's cap and a further one, unless that is 0.
func (u *Upstream) Apart(maxRate int64) *Upstream {
	apart := New(u.options, u.dialer.resolver, u.dialer.network)
	apart.dialer.limiters = slices.Concat(u.dialer.limiters, limitersFor(maxRate))
	return apart
}

// Dial implements ports.Upstream.
func (u *Upstream) Dial(ctx context.Context, line ports.Line) (time.Duration, error) {
	x := u.start(ctx, request{route: routeOf(line), reach: line.Reach, dialOnly: true})
	result := <-x.result
	return result.roundTrip, result.err
}

// Send implements ports.Upstream.
func (u *Upstream) Send(ctx context.Context, fetch ports.Fetch) ports.Exchange {
	return u.start(ctx, requestOf(fetch))
}

// Tunnel implements ports.Upstream. The connection has a CloseWrite method.
func (u *Upstream) Tunnel(ctx context.Context, hostPort string, reach address.Reach) (net.Conn, error) {
	to, err := originAt(hostPort)
	if err = cmp.Or(err, u.dialer.checkName(to, reach)); err != nil {
		return nil, err
	}
	s, err := u.dialer.open(ctx, route{origin: to}, reach)
	if err != nil {
		return nil, err
	}
	return s.Conn, nil
}

// Proxied implements ports.Upstream.
func (u *Upstream) Proxied(target *url.URL) bool {
	return u.dialer.proxyFor(originOf(target)) != nil
}

// IsOwn implements ports.Upstream.
func (u *Upstream) IsOwn(to netip.AddrPort) bool { return u.dialer.isOwn(to) }

// Close fails all exchanges and closes all lines. Tunnels are their users' to close.
func (u *Upstream) Close() {
	u.mu.Lock()
	u.closed = true
	for _, group := range u.lines {
		for _, l := range group {
			l.close()
		}
	}
	clear(u.lines)
	u.mu.Unlock()
	u.goroutines.Wait()
}

func (u *Upstream) start(ctx context.Context, r request) *exchange {
	x := &exchange{upstream: u, request: r, result: make(chan result, 1)}
	u.mu.Lock()
	defer u.mu.Unlock()
	x.release = context.AfterFunc(ctx, func() { x.withdraw(ctx.Err()) })
	if err := ctx.Err(); err != nil {
		x.fail(err)
	} else {
		u.enqueue(x)
	}
	return x
}

func (u *Upstream) enqueue(x *exchange) {
	if secure, ok := u.upgrades[x.origin]; ok {
		x.origin = secure
	}
	if u.closed {
		x.fail(errClosed)
	} else if err := cmp.Or(x.validate(), u.dialer.checkName(x.origin, x.reach)); err != nil {
		x.fail(err)
	} else {
		u.lineFor(x.route).enqueue(x)
	}
}

func (u *Upstream) lineFor(r route) *line {
	for _, l := range u.lines[r.group()] {
		if l.route == r {
			return l
		}
	}
	l := newLine(u, r)
	u.lines[r.group()] = append(u.lines[r.group()], l)
	return l
}

func (u *Upstream) forget(l *line) {
	group := l.route.group()
	if u.lines[group] = without(u.lines[group], l); len(u.lines[group]) == 0 {
		delete(u.lines, group)
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
