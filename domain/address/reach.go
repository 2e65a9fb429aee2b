// Package address decides which IP addresses may be dialled, by who named them, and which clients are served.
package address

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A Class is a kind of address that the policy treats alike.
type Class uint8

// The classes. Documentation ranges are Public, so that labs can use them.
const (
	Public Class = iota
	Private
	Loopback
	Unusable // link-local, unspecified, multicast: instance metadata lives here
)

var (
	shared     = netip.MustParsePrefix("100.64.0.0/10")
	siteLocal  = netip.MustParsePrefix("fec0::/10")
	localNAT64 = netip.MustParsePrefix("64:ff9b:1::/48")
	thisNet    = netip.MustParsePrefix("0.0.0.0/8")
	reserved   = netip.MustParsePrefix("240.0.0.0/4")
	metadata6  = netip.MustParseAddr("fd00:ec2::254")
)

// carriers are the IPv6 ranges that hold an IPv4 address, with its offset.
var carriers = []struct {
	prefix netip.Prefix
	offset int
}{
	{netip.MustParsePrefix("64:ff9b::/96"), 12},
	{netip.MustParsePrefix("2002::/16"), 2},
	{netip.MustParsePrefix("::/96"), 12},
}

// plain gives the IPv4 address inside an IPv6 one, which is where a packet would end up.
func plain(a netip.Addr) netip.Addr {
	a = a.WithZone("").Unmap()
	for _, c := range carriers {
		if c.prefix.Contains(a) && !a.IsLoopback() {
			return netip.AddrFrom4([4]byte(a.AsSlice()[c.offset:]))
		}
	}
	return a
}

// Embeds reports whether a is an IPv6 address that is judged by an IPv4 one inside it.
func Embeds(a netip.Addr) bool { return plain(a) != a.WithZone("").Unmap() }

// ClassOf classifies a.
func ClassOf(a netip.Addr) Class {
	switch a = plain(a); {
	case a.IsLoopback():
		return Loopback
	case !a.IsGlobalUnicast(), thisNet.Contains(a), reserved.Contains(a), a == metadata6:
		return Unusable
	case a.IsPrivate(), shared.Contains(a), siteLocal.Contains(a), localNAT64.Contains(a):
		return Private
	}
	return Public
}

// A Reach is where a host may lead, given who named it. The zero value is public addresses only.
type Reach struct {
	Loopback bool
	Private  bool
	Also     []netip.Prefix
}

// Operator is the reach of the hosts that the operator named.
var Operator = Reach{Loopback: true, Private: true}

// Allows reports whether a may be dialled.
func (r Reach) Allows(a netip.Addr) bool {
	switch class := ClassOf(a); {
	case class == Unusable:
		return false
	case class == Public, class == Loopback && r.Loopback, class == Private && r.Private:
		return true
	}
	return contains(r.Also, a)
}

// privateEndings are those of names that no public resolver knows.
var privateEndings = []string{"local", "internal", "lan", "home", "corp", "arpa"}

// AllowsHost judges a host by its spelling alone, for when only a parent proxy can resolve it.
func (r Reach) AllowsHost(host string) bool {
	if a, err := netip.ParseAddr(host); err == nil {
		return r.Allows(a)
	}
	host = strings.ToLower(strings.TrimRight(host, "."))
	switch ending := host[strings.LastIndexByte(host, '.')+1:]; {
	case ending == "" || '0' <= ending[0] && ending[0] <= '9':
		return false // resolvers read 127.1 and 0x7f000001 as addresses
	case ending == "localhost":
		return r.Loopback
	case ending == host || slices.Contains(privateEndings, ending):
		return r.Private
	}
	return true
}

// After gives the reach of a redirect that the host at a answered: a public host never leads to a private one.
func (r Reach) After(a netip.Addr) Reach {
	if a.IsValid() && ClassOf(a) == Public {
		return Reach{}
	}
	return r
}

func (r Reach) String() string { return fmt.Sprint(r.Loopback, r.Private, r.Also) }

func contains(prefixes []netip.Prefix, a netip.Addr) bool {
	a = plain(a)
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(a) })
}
