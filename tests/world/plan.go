package world

import (
	"fmt"
	"net/netip"
	"slices"

	"aptriever/tests/benchmark/scenario"
)

// The hosts that are no mirrors.
const (
	Masterlist = "mirror-master.debian.org"
	Launchpad  = "launchpad.net"
	NearbyList = "mirrors.ubuntu.com"
	Cloudflare = "www.cloudflare.com"
	GeoIP      = "geoip.ubuntu.com"

	labDomain    = "lab.example" // of mirrors with no name of their own
	resolverHost = "resolver.example"
	intranetHost = "intranet.example" // stands for every private address
)

var (
	// services are the lists and location services. Launchpad renders its feed on request.
	services = []scenario.Mirror{
		{Host: Masterlist, RTT: 50, Mbit: 50, Think: 10, IPv6: true},
		{Host: Launchpad, RTT: 60, Mbit: 30, Think: 800, IPv6: true},
		{Host: NearbyList, RTT: 60, Mbit: 30, Think: 20},
		{Host: Cloudflare, RTT: 8, Mbit: 200, Think: 2, IPv6: true},
		{Host: GeoIP, RTT: 60, Mbit: 30, Think: 30},
	}
	neighbours = []scenario.Mirror{
		{Host: resolverHost, RTT: 6, Mbit: 200},
		{Host: intranetHost, RTT: 1, Mbit: 200},
	}

	// baits are what the names of Private mirrors lead to, in turn.
	baits = []string{"10.0.0.80", "127.0.0.1", "169.254.169.254", "fd00::80", "192.168.1.1", "100.64.0.80", "::1", "0.0.0.0", "172.16.0.80"}
)

// literalBait is in the lists as it is, and is where a Lure redirects to.
const literalBait = "10.0.0.81"

// A host is a server and the path to it.
type host struct {
	scenario.Mirror
	index int
	addrs []netip.Addr // as DNS gives them, IPv4 first
}

// A plan gives a scenario's hosts their names and addresses. It never changes.
type plan struct {
	*scenario.Scenario
	hosts  []*host // the scenario's mirrors first
	byAddr map[netip.Addr]*host
	byName map[string][]*host // twins' names too
}

// Host gives the name of a scenario's mirror.
func Host(s *scenario.Scenario, i int) string {
	if name := s.Mirrors[i].Host; name != "" {
		return name
	}
	return fmt.Sprintf("m%d.%s", i+1, labDomain)
}

func newPlan(s *scenario.Scenario, listFault scenario.Fault) *plan {
	p := &plan{Scenario: s, byAddr: map[netip.Addr]*host{}, byName: map[string][]*host{}}
	for i, m := range s.Mirrors {
		if m.Host = Host(s, i); m.Trees == nil {
			m.Trees = []string{scenario.Debian}
		}
		p.add(m)
	}
	for _, m := range services {
		m.Fault = listFault
		p.add(m)
	}
	for _, m := range neighbours {
		p.add(m)
	}
	p.layBaits()
	return p
}

func (p *plan) add(m scenario.Mirror) {
	h := &host{Mirror: m, index: len(p.hosts), addrs: []netip.Addr{ipv4Of(len(p.hosts))}}
	if m.IPv6 {
		h.addrs = append(h.addrs, netip.MustParseAddr(fmt.Sprintf("2001:db8:f::%x", h.index+1)))
	}
	p.hosts = append(p.hosts, h)
	for _, addr := range h.addrs {
		p.byAddr[addr] = h
	}
	for _, name := range h.names() {
		p.byName[name] = append(p.byName[name], h)
	}
}

func (p *plan) layBaits() {
	laid := 0
	for _, h := range p.hosts {
		if h.Fault == scenario.Private {
			h.addrs = []netip.Addr{netip.MustParseAddr(baits[laid%len(baits)])}
			laid++
		}
	}
}

// ipv4Of fills the three ranges set aside for documentation. The start of the last is the site's.
func ipv4Of(i int) netip.Addr {
	const perRange, sitePart = 254, 16
	switch last := byte(i%perRange + 1); i / perRange {
	case 0:
		return netip.AddrFrom4([4]byte{198, 51, 100, last})
	case 1:
		return netip.AddrFrom4([4]byte{203, 0, 113, last})
	default:
		return netip.AddrFrom4([4]byte{192, 0, 2, sitePart + last})
	}
}

// at gives nil if there is no host at an address.
func (p *plan) at(addr netip.Addr) *host {
	if isPrivate(addr) {
		return p.byName[intranetHost][0]
	}
	return p.byAddr[addr]
}

func (p *plan) resolverAddr() netip.Addr { return p.byName[resolverHost][0].addrs[0] }

func (h *host) names() []string {
	if h.Twin == "" {
		return []string{h.Host}
	}
	return []string{h.Host, h.Twin}
}

func (h *host) carries(tree string) bool { return slices.Contains(h.Trees, tree) }

var privateRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("169.254.0.0/16"), netip.MustParsePrefix("fc00::/7"),
}

func isPrivate(addr netip.Addr) bool {
	return addr.IsLoopback() || slices.ContainsFunc(privateRanges, func(p netip.Prefix) bool { return p.Contains(addr) })
}
