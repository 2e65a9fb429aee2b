package route

import (
	"net/netip"
	"net/url"
	"slices"

	"aptriever/domain/address"
)

// Aliases finds the member of a mirror set that a client's URL lies under. T stands for the member.
type Aliases[T any] map[string][]alias[T]

type alias[T any] struct {
	secure bool
	root   Path
	member T
}

// Add makes a member's URL an alias. Of two members at one URL, the first keeps it.
// secure says that its whole set is reached over https.
func (a Aliases[T]) Add(u *url.URL, secure bool, member T) {
	root, err := Clean(u.EscapedPath())
	if err != nil {
		return
	}
	origin := OriginOf(u)
	a[origin.Host] = append(a[origin.Host], alias[T]{secure, root, member})
	slices.SortStableFunc(a[origin.Host], func(x, y alias[T]) int { return len(y.root) - len(x.root) })
}

// Find gives the member with the longest root that holds the path, and the path within it.
// A client that asked for https is never taken to a set that is reached in the clear.
func (a Aliases[T]) Find(origin Origin, path Path) (member T, rest Path, ok bool) {
	for _, alias := range a[origin.Host] {
		if rest, ok := path.Under(alias.root); ok && (alias.secure || origin.Scheme == "http") {
			return alias.member, rest, true
		}
	}
	return member, "", false
}

// distributionHosts serve changelogs and release upgrades, from outside any archive.
var distributionHosts = []string{
	"changelogs.ubuntu.com", "metadata.ftp-master.debian.org", "packages.debian.org",
	"appstream.debian.org", "appstream.ubuntu.com",
}

// OfDistribution reports whether o is one of the distributions' hosts for changelogs and upgrades.
func (o Origin) OfDistribution() bool { return slices.Contains(distributionHosts, o.Host) }

// Judge says whether an origin at these addresses is public, and whether a client with some reach may have it at all.
// The zero address stands for a parent proxy, which leaves only the host's spelling to go by.
func (o Origin) Judge(addrs []netip.Addr, reach address.Reach) (public, allowed bool) {
	public = true
	for _, a := range addrs {
		if host := o.URL().Hostname(); !a.IsValid() {
			return address.Reach{}.AllowsHost(host), reach.AllowsHost(host)
		}
		public, allowed = public && address.ClassOf(a) == address.Public, allowed || reach.Allows(a)
	}
	return public, allowed
}
