package directory

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"

	"golang.org/x/net/http/httpproxy"

	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/ports"
)

const maxRedirects = 5

var (
	errTooManyRedirects = fmt.Errorf("more than %d redirects", maxRedirects)
	errDowngrade        = errors.New("redirect from https to http")
)

func checkRedirect(next *http.Request, before []*http.Request) error {
	switch {
	case len(before) > maxRedirects:
		return errTooManyRedirects
	case before[len(before)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errDowngrade
	}
	return nil
}

func stayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// A guard keeps redirects to public addresses. The fixed addresses and the parent proxy may be anywhere.
type guard struct {
	proxyFor func(*url.URL) (*url.URL, error)
	anywhere http.RoundTripper
	public   http.RoundTripper
}

func newGuard(proxy config.Proxy) *guard {
	proxyFor := (&httpproxy.Config{HTTPProxy: proxy.HTTP, HTTPSProxy: proxy.HTTPS, NoProxy: proxy.Except}).ProxyFunc()
	anywhere, public := newTransport(), newTransport()
	anywhere.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	public.DialContext = (&net.Dialer{Control: refuseUnlessPublic}).DialContext
	return &guard{proxyFor, anywhere, public}
}

func (g *guard) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Response == nil { // no redirect led here
		return g.anywhere.RoundTrip(r)
	}
	switch proxy, err := g.proxyFor(r.URL); {
	case err != nil:
		return nil, err
	case proxy == nil:
		return g.public.RoundTrip(r)
	case strings.EqualFold(r.URL.Hostname(), fixedHost(r)):
		return g.anywhere.RoundTrip(r)
	}
	return nil, fmt.Errorf("redirect to %.80q, whose address only the parent proxy would see: %w", r.URL.Host, ports.ErrForbidden)
}

// fixedHost gives the host that a chain of redirects began at.
func fixedHost(r *http.Request) string {
	for r.Response != nil {
		r = r.Response.Request
	}
	return r.URL.Hostname()
}

// refuseUnlessPublic runs just before each connect, so no answer from DNS can slip past it.
func refuseUnlessPublic(_, to string, _ syscall.RawConn) error {
	if addrPort, err := netip.ParseAddrPort(to); err != nil || address.ClassOf(addrPort.Addr()) != address.Public {
		return fmt.Errorf("redirect to an address that is not public: %w", ports.ErrForbidden)
	}
	return nil
}
