// Package config holds what the operator decides, after it has been read and checked.
package config

import (
	"cmp"
	"encoding/base64"
	"net/netip"
	"net/url"
	"strings"

	"aptriever/domain/space"
)

// A Config is complete: every default has been filled in.
type Config struct {
	Listen  []string // host:port
	TLSCert string
	TLSKey  string

	CacheDir   string
	StateDir   string
	EventsPath string // "": no events are written

	Mode  Mode
	Space space.Policy

	Archives []Archive // sorted by name; none: the pools are used
	Replicas []Replica // sorted by name

	SharedStore    *Bucket        // nil: none
	TrustedProxies []netip.Prefix // balancers, whose word on a client's address counts

	Redirects bool // answer apt's cold packages with a redirect, to learn its whole list
	Prefetch  bool
	KeepWarm  bool
	MaxRate   int64 // bytes a second over all upstream traffic; 0: no cap
	Offline   bool
	Contact   string // added to the User-Agent

	AllowClients    []netip.Prefix // none: loopback, private networks and the machine's subnets
	AllowOrigins    []netip.Prefix // private addresses that any client may name
	ConnectPorts    []uint16
	ProxyEverything bool
	UpstreamProxy   Proxy

	Discovery         bool
	AdditionalMirrors map[string][]*url.URL // by pool
	ExcludeMirrors    []string              // host names, in lower case; each covers its subdomains
}

// A Mode says whom a daemon serves, and so how freely it uses the disk and the link.
type Mode string

// The modes.
const (
	Laptop Mode = "laptop" // this machine and its containers
	LAN    Mode = "lan"
)

// An Archive is a repository root and the mirrors that serve it.
type Archive struct {
	Name    string
	Mirrors []*url.URL // http or https, with no user, query or trailing slash; the first is the seed
	Keyring string     // a file; "": signatures are left to the client
	Logins  []Login
}

// A Login is the password for the URLs under one prefix.
type Login struct {
	Scheme   string // "": https only, as in apt
	Host     string // with a port, if the login is for that port only
	Path     string
	User     string
	Password string
}

// Header gives the login as an Authorization header.
func (l Login) Header() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.User+":"+l.Password))
}

// Authorization gives the header for a mirror, from the first login that matches it, or "".
func (a Archive) Authorization(u *url.URL) string {
	for _, l := range a.Logins {
		onHost := strings.EqualFold(l.Host, u.Host) || strings.EqualFold(l.Host, u.Hostname())
		if onHost && cmp.Or(l.Scheme, "https") == u.Scheme && strings.HasPrefix(u.Path+"/", l.Path) {
			return l.Header()
		}
	}
	return ""
}

// A Proxy is the parent that upstream traffic goes through, spelled as in the environment.
type Proxy struct {
	HTTP, HTTPS string // "": direct
	Except      string // no_proxy
}
