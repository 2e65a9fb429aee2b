package directory

import (
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"aptriever/domain/pool"
)

const (
	maxURLLength = 512
	dnsLabel     = `[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?`
)

var (
	hostName     = regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)+$`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
)

// A roll collects the members of one list.
type roll struct {
	members []pool.Member
	seen    map[string]bool
}

// add passes over a link that is unusable, or that repeats an earlier one under either scheme.
// It stops one past maxMembers, which is enough to refuse the list.
func (r *roll) add(link string, m pool.Member) {
	if len(r.members) > maxMembers {
		return
	}
	base, ok := baseURL(link)
	if !ok || r.seen[base.Host+base.Path] {
		return
	}
	r.seen[base.Host+base.Path] = true
	m.URL, m.Source = base, pool.Listed
	r.members = append(r.members, m)
}

// baseURL gives a mirror's URL in its one spelling. Where its host leads is judged at the dial.
func baseURL(link string) (*url.URL, bool) {
	link = strings.TrimSpace(link)
	if len(link) > maxURLLength || strings.ContainsAny(link, " ?#") {
		return nil, false
	}
	u, err := url.Parse(link)
	if err != nil || defaultPorts[u.Scheme] == "" || u.User != nil {
		return nil, false
	}
	host, ok := authority(u)
	return &url.URL{Scheme: u.Scheme, Host: host, Path: strings.TrimSuffix(path.Clean("/"+u.Path), "/")}, ok
}

func authority(u *url.URL) (string, bool) {
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if addr, err := netip.ParseAddr(host); err == nil && addr.Is6() && addr.Zone() == "" {
		host = "[" + addr.String() + "]"
	} else if !hostName.MatchString(host) {
		return "", false
	}
	if u.Port() == "" || u.Port() == defaultPorts[u.Scheme] {
		return host, true
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	return host + ":" + u.Port(), err == nil && port != 0
}
