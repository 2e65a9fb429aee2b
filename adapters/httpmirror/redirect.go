package httpmirror

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"aptriever/domain/config"
	"aptriever/ports"
)

const (
	redirectLimit = 10
	upgradeLimit  = 4096 // hosts remembered; clients can name any number
)

var (
	errTooManyRedirects = fmt.Errorf("more than %d redirects", redirectLimit)
	errBadLocation      = errors.New("redirect to something that is no http or https URL")
	errDowngrade        = errors.New("redirect from https to http")
)

func isRedirect(head *http.Response) bool {
	switch head.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// follow sends x on to the location that the server at from named.
func (u *Upstream) follow(x *exchange, location string, from netip.Addr) {
	next, err := x.resolve(location)
	if err != nil {
		x.fail(err)
		return
	}
	to, target := originOf(next), targetOf(next)
	if x.upgradesTo(to) && isSamePath(target, x.target) {
		u.rememberUpgrade(x.origin, to)
	}
	if to != x.origin && !x.upgradesTo(to) || next.User != nil {
		x.extra = withLogin(x.extra, next.User)
	}
	x.reach = x.reach.After(from)
	x.route, x.target = u.routeTo(to, &x.request), target
	x.redirects++
	u.enqueue(x)
}

func (r *request) resolve(location string) (*url.URL, error) {
	if r.redirects == redirectLimit {
		return nil, errTooManyRedirects
	}
	current, err := url.Parse(r.scheme() + "://" + r.authority() + r.target)
	if err != nil {
		return nil, errBadLocation
	}
	switch next, err := current.Parse(location); {
	case err != nil, location == "", originOf(next).port == 0:
		return nil, errBadLocation
	case r.secure && next.Scheme != "https":
		return nil, errDowngrade
	case r.within != "" && !r.confines(next):
		return nil, fmt.Errorf("redirect to %s: %w", (&url.URL{Scheme: next.Scheme, Host: next.Host, Path: next.Path}), ports.ErrLeadsOut)
	default:
		return next, nil
	}
}

// targetOf escapes the spaces that some servers leave in a query.
func targetOf(u *url.URL) string { return strings.ReplaceAll(u.RequestURI(), " ", "%20") }

func (r *request) confines(next *url.URL) bool {
	to := originOf(next)
	return (to == r.origin || r.upgradesTo(to)) && strings.HasPrefix(path.Clean(next.Path)+"/", r.within)
}

// explain tells a refused redirect from a refused origin, as no setting lets a public host lead to a private one.
func (r *request) explain(err error) error {
	if r.redirects == 0 || !errors.Is(err, ports.ErrForbidden) {
		return err
	}
	return fmt.Errorf("redirect to %s: %w; if you trust that host, name it in the source", r.host, err)
}

// isSamePath allows for servers that spell escapes their own way.
func isSamePath(a, b string) bool {
	plainA, errA := url.PathUnescape(a)
	plainB, errB := url.PathUnescape(b)
	return errA == nil && errB == nil && plainA == plainB
}

func (u *Upstream) rememberUpgrade(from, to origin) {
	if len(u.upgrades) >= upgradeLimit {
		clear(u.upgrades)
	}
	u.upgrades[from] = to
}

// forgetUpgradesTo lets the next request ask over http again: the redirect may have been withdrawn.
func (u *Upstream) forgetUpgradesTo(failed origin) {
	maps.DeleteFunc(u.upgrades, func(_, to origin) bool { return to == failed })
}

// routeTo keeps to a chosen address within one host, since that is what the application measures.
// Elsewhere it takes any connection that is open.
func (u *Upstream) routeTo(to origin, r *request) route {
	if to == r.origin || to.host == r.host && r.addr.IsValid() {
		return route{origin: to, addr: r.addr, egress: r.egress, slot: r.slot}
	}
	fresh := route{origin: to, slot: r.slot}
	for _, l := range u.lines[fresh.group()] {
		if l.conn != nil && checkReach(r.reach, l.conn.addr) == nil {
			return l.route
		}
	}
	return fresh
}

// withLogin replaces the credentials with those in a redirect's own URL, which usually has none.
func withLogin(extra http.Header, user *url.Userinfo) http.Header {
	header := http.Header{}
	maps.Copy(header, extra)
	header.Del("Authorization")
	if user != nil {
		header.Set("Authorization", basicAuth(user))
	}
	return header
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return config.Login{User: user.Username(), Password: password}.Header()
}
