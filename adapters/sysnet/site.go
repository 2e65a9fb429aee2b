package sysnet

import (
	"net"
	"net/netip"
	"slices"

	"aptriever/domain/address"
)

// A link is a network interface.
type link struct {
	addrs     []linkAddr
	up        bool
	enclosed  bool // a bridge with only containers and virtual machines behind it
	ipv6Route bool // it carries the best IPv6 default route
}

type linkAddr struct {
	netip.Prefix      // the address, with the length of its subnet
	stable       bool // neither temporary, deprecated nor tentative
}

func siteOf(links []link) (site address.Site) {
	for _, l := range links {
		for _, a := range l.addrs {
			site.Own = append(site.Own, a.Addr())
		}
		site.Subnets = append(site.Subnets, l.subnets()...)
		if l.enclosed {
			site.Bridges = append(site.Bridges, l.subnets()...)
		}
		if l.ipv6Route {
			site.Egress = append(site.Egress, l.egress()...)
		}
	}
	site.Egress = onePerNetwork(site.Egress)
	return site
}

// subnets leaves out link-local ones: every link has the same, so they say nothing of where a client is.
func (l link) subnets() (subnets []netip.Prefix) {
	for _, a := range l.addrs {
		if l.up && a.Addr().IsGlobalUnicast() && !slices.Contains(subnets, a.Masked()) {
			subnets = append(subnets, a.Masked())
		}
	}
	return subnets
}

func (l link) egress() (addrs []netip.Addr) {
	for _, a := range l.addrs {
		if a.stable && a.Addr().Is6() && address.ClassOf(a.Addr()) == address.Public {
			addrs = append(addrs, a.Addr())
		}
	}
	return addrs
}

// onePerNetwork keeps the lowest address of each /64, as they all lead through the same provider.
func onePerNetwork(addrs []netip.Addr) []netip.Addr {
	slices.SortFunc(addrs, netip.Addr.Compare)
	return slices.CompactFunc(addrs, func(a, b netip.Addr) bool { return netip.PrefixFrom(a, 64).Contains(b) })
}

func prefixOf(n *net.IPNet) netip.Prefix {
	addr, _ := netip.AddrFromSlice(n.IP)
	ones, bits := n.Mask.Size()
	addr = addr.Unmap()
	return netip.PrefixFrom(addr, ones-(bits-addr.BitLen()))
}
