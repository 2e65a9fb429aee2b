package pool

import (
	"net/url"
	"strings"

	"aptriever/domain/address"
	"aptriever/domain/route"
)

// A Plan is a pool that aptriever builds when no archive is configured.
type Plan struct {
	Seeds []NamedSeed // the first names the pool
	Lists []List
	// EC2 is the URL of a mirror inside each AWS region, with * for the region; "": there is none.
	EC2 string
	// Usual is the architectures of a listed mirror that declares none; none: all.
	Usual []string
}

// A NamedSeed is the origin for clients that ask for the pool by that name.
type NamedSeed struct {
	Name string
	Member
}

func seed(name, rawURL string, lacks ...string) NamedSeed {
	u, _ := url.Parse(rawURL) // a constant
	// A site may point a distribution's own name at its own mirror.
	return NamedSeed{name, Member{URL: u, Source: Seed, Reach: address.Operator, Not: lacks}}
}

// Plans gives the pools.
func Plans() []Plan {
	intel := []string{"amd64", "amd64v3", "i386"}
	return []Plan{
		{Seeds: []NamedSeed{seed("debian", "http://ftp.debian.org/debian")}, Lists: []List{DebianMasterlist}},
		{Seeds: []NamedSeed{seed("debian-security", "http://security.debian.org/debian-security")}},
		{
			Seeds: []NamedSeed{
				seed("ubuntu", "http://archive.ubuntu.com/ubuntu"),
				seed("ubuntu-ports", "http://ports.ubuntu.com/ubuntu-ports", intel...),
			},
			Lists: []List{UbuntuNearby, UbuntuFeed},
			EC2:   "http://*.ec2.archive.ubuntu.com/ubuntu",
			Usual: intel,
		},
		{Seeds: []NamedSeed{seed("alpine", "http://dl-cdn.alpinelinux.org/alpine")}, Lists: []List{AlpineList}},
	}
}

// Name is the pool's first name.
func (p Plan) Name() string { return p.Seeds[0].Name }

// InRegion gives the pool's mirror in an EC2 region.
func (p Plan) InRegion(region string) []Member {
	u, err := url.Parse(strings.Replace(p.EC2, "*", region, 1))
	if err != nil || p.EC2 == "" || region == "" {
		return nil
	}
	return []Member{{URL: u, Source: EC2}}
}

// Within finds the pool that a URL of the distribution's own belongs to. It gives the name to ask for, and the path in the archive.
// An https URL is in none, as pools are reached in the clear.
func Within(u *url.URL) (plan Plan, name string, rest route.Path, ok bool) {
	p, err := route.Clean(u.EscapedPath())
	if err != nil || u.Scheme != "http" || u.Port() != "" || u.User != nil || u.RawQuery != "" {
		return Plan{}, "", "", false
	}
	for _, plan := range Plans() {
		for _, seed := range plan.Seeds {
			_, domain, _ := strings.Cut(seed.URL.Host, ".")
			if rest, inside := p.Under(route.Path(seed.URL.Path[1:])); inside && strings.HasSuffix(u.Host, "."+domain) && !isArchived(u.Host) {
				return plan, seed.Name, rest, true
			}
		}
	}
	return Plan{}, "", "", false
}

// isArchived reports whether a host has the suites that the mirrors have dropped, under the same path.
func isArchived(host string) bool {
	return host == "archive.debian.org" || host == "old-releases.ubuntu.com"
}
