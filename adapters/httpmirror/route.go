package httpmirror

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"aptriever/ports"
)

var errBadOrigin = errors.New("not an http or https host and port")

// An origin is a scheme, host and port in one spelling.
type origin struct {
	secure bool
	host   string
	port   uint16 // 0: the URL cannot be dialled
}

func originOf(u *url.URL) origin {
	o := origin{secure: u.Scheme == "https", host: strings.ToLower(u.Hostname())}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), o.defaultPort()), 10, 16)
	if err == nil && u.Scheme == o.scheme() && o.host != "" && isPrintable(o.host) {
		o.port = uint16(port)
	}
	return o
}

// originAt gives a tunnel's origin. It counts as https, which selects the proxy and makes it a CONNECT.
func originAt(hostPort string) (origin, error) {
	o := originOf(&url.URL{Scheme: "https", Host: hostPort})
	if o.port == 0 {
		return o, errBadOrigin
	}
	return o, nil
}

func (o origin) scheme() string {
	if o.secure {
		return "https"
	}
	return "http"
}

func (o origin) defaultPort() string {
	if o.secure {
		return "443"
	}
	return "80"
}

func (o origin) hostPort() string { return net.JoinHostPort(o.host, strconv.Itoa(int(o.port))) }

// authority is the Host header. Signed URLs break if it spells a default port.
func (o origin) authority() string { return strings.TrimSuffix(o.hostPort(), ":"+o.defaultPort()) }

func (o origin) upgradesTo(next origin) bool { return !o.secure && next.secure && o.host == next.host }

// A route is what makes two lines the same.
type route struct {
	origin
	addr, egress netip.Addr
	slot         int
}

func routeOf(l ports.Line) route {
	return route{origin: originOf(l.Base), addr: l.Addr, egress: l.Egress, slot: l.Slot}
}

// A lineGroup is the lines among which a redirect may choose.
type lineGroup struct {
	origin
	slot int
}

func (r route) group() lineGroup { return lineGroup{r.origin, r.slot} }

func isPrintable(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c <= ' ' || c == 0x7f })
}
