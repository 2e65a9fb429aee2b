package httpmirror

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/time/rate"

	"aptriever/domain/address"
	"aptriever/ports"
)

const tlsSessions = 256

// A socket is an open way to an origin.
type socket struct {
	net.Conn             // with TLS, if there is any
	transport net.Conn   // beneath TLS
	addr      netip.Addr // the origin's; zero if only the proxy knows it
	proxy     *url.URL   // nil: direct
	roundTrip time.Duration
}

// close skips TLS's farewell, which can block.
func (s *socket) close() { _ = s.transport.Close() }

// A dialer opens sockets under the address policy.
type dialer struct {
	options    Options
	resolver   ports.Resolver
	network    ports.Network
	dialTCP    func(ctx context.Context, from, to netip.AddrPort) (net.Conn, error)
	tls        *tls.Config
	limiters   []*rate.Limiter
	matchProxy func(*url.URL) (*url.URL, error)
	ownProxies sync.Map // the origins of proxies whose name turned out to be this process's
}

func newDialer(options Options, resolver ports.Resolver, network ports.Network) *dialer {
	proxy := httpproxy.Config{HTTPProxy: options.Proxy.HTTP, HTTPSProxy: options.Proxy.HTTPS, NoProxy: options.Proxy.Except}
	return &dialer{
		options:    options,
		resolver:   resolver,
		network:    network,
		dialTCP:    dialTCP,
		tls:        &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(tlsSessions), NextProtos: []string{"http/1.1"}},
		limiters:   limitersFor(options.MaxRate),
		matchProxy: proxy.ProxyFunc(),
	}
}

func dialTCP(ctx context.Context, from, to netip.AddrPort) (net.Conn, error) {
	// An idle line closes before the first probe, so that no mirror hears from an idle daemon. A tunnel may need them.
	d := net.Dialer{KeepAlive: 2 * idleLimit}
	if from.Addr().IsValid() {
		d.LocalAddr = net.TCPAddrFromAddrPort(from)
	}
	return d.DialContext(ctx, "tcp", to.String())
}

// openHTTP gives a socket that is ready for requests.
func (d *dialer) openHTTP(ctx context.Context, r route, reach address.Reach) (*socket, error) {
	s, err := d.open(ctx, r, reach)
	if err != nil || !r.secure {
		return s, err
	}
	return d.secure(ctx, s, r.host)
}

func (d *dialer) open(ctx context.Context, r route, reach address.Reach) (*socket, error) {
	if proxy := d.proxyFor(r.origin); proxy != nil {
		s, err := d.openByProxy(ctx, proxy, r.origin, reach)
		if err == nil || d.proxyFor(r.origin) != nil {
			return s, err
		}
	}
	return d.openDirect(ctx, r, reach)
}

func (d *dialer) openDirect(ctx context.Context, r route, reach address.Reach) (*socket, error) {
	addrs, err := d.addressesOf(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("looking up %s: %w", r.host, err)
	}
	if addrs, err = d.permitted(addrs, r.port, reach); err != nil {
		return nil, err
	}
	return d.race(ctx, r, addrs)
}

func (d *dialer) addressesOf(ctx context.Context, r route) ([]netip.Addr, error) {
	if r.addr.IsValid() {
		return []netip.Addr{r.addr}, nil
	}
	addrs, err := d.resolver.Lookup(ctx, r.host)
	if err == nil && len(addrs) == 0 {
		err = ports.ErrNoSuchHost
	}
	return addrs, err
}

type attempt struct {
	socket *socket
	err    error
}

// race keeps the first connection. Failing that, a refusal says more than a missing route.
func (d *dialer) race(ctx context.Context, r route, addrs []netip.Addr) (*socket, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts := make(chan attempt)
	for _, addr := range addrs {
		go func() { attempts <- d.try(ctx, r, addr) }()
	}
	var best attempt
	for range addrs {
		switch a := <-attempts; {
		case best.socket == nil && (a.socket != nil || best.err == nil || errors.Is(best.err, ports.ErrUnreachable)):
			best = a
		case a.socket != nil:
			a.socket.close()
		}
		if best.socket != nil {
			cancel()
		}
	}
	return best.socket, best.err
}

func (d *dialer) try(ctx context.Context, r route, addr netip.Addr) attempt {
	began := time.Now()
	c, err := d.dialTCP(ctx, netip.AddrPortFrom(r.egress, 0), netip.AddrPortFrom(addr, r.port))
	if err != nil {
		return attempt{err: classify(err)}
	}
	c = throttle(c, d.limiters)
	return attempt{socket: &socket{Conn: c, transport: c, addr: addr, roundTrip: time.Since(began)}}
}

func (d *dialer) secure(ctx context.Context, s *socket, host string) (*socket, error) {
	config := d.tls.Clone()
	config.ServerName = host
	client := tls.Client(s.Conn, config)
	if err := client.HandshakeContext(ctx); err != nil {
		s.close()
		return nil, fmt.Errorf("TLS with %s: %w", host, classify(err))
	}
	s.Conn = client
	return s, nil
}

// classify marks the errors for which the link may be at fault.
func classify(err error) error {
	switch errno, _ := errors.AsType[syscall.Errno](err); errno {
	case syscall.ENETUNREACH, syscall.EHOSTUNREACH, syscall.ENETDOWN, syscall.EADDRNOTAVAIL, syscall.ETIMEDOUT:
		return fmt.Errorf("%w: %w", ports.ErrUnreachable, err)
	default:
		return err
	}
}
