package sysnet

import (
	"errors"
	"net"
	"slices"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const (
	unstable = unix.IFA_F_TEMPORARY | unix.IFA_F_DEPRECATED | unix.IFA_F_TENTATIVE | unix.IFA_F_DADFAILED
	// attempts allows for containers that start while the tables are read, which interrupts the reading.
	attempts = 3
)

// guestPorts are the kinds of bridge port that end on this machine. Any other may lead to other machines.
var guestPorts = []string{"veth", "netkit", "tuntap", "tun", "dummy"}

// tables is what the kernel knows.
type tables struct {
	links    []netlink.Link
	addrs    []netlink.Addr
	defaults []netlink.Route
}

func readLinks() (links []link, err error) {
	for range attempts {
		var t tables
		if t, err = readTables(); err == nil {
			return t.describe(), nil
		}
	}
	return nil, err
}

func readTables() (tables, error) {
	links, linkErr := netlink.LinkList()
	addrs, addrErr := netlink.AddrList(nil, netlink.FAMILY_ALL)
	var defaults []netlink.Route
	routeErr := netlink.RouteListFilteredIter(netlink.FAMILY_ALL, &netlink.Route{}, 0, func(r netlink.Route) bool {
		if r.Type == unix.RTN_UNICAST && (r.Dst == nil || prefixOf(r.Dst).Bits() == 0) {
			defaults = append(defaults, r)
		}
		return true
	})
	return tables{links, addrs, defaults}, errors.Join(linkErr, addrErr, routeErr)
}

func (t tables) describe() (links []link) {
	for _, l := range t.links {
		index := l.Attrs().Index
		links = append(links, link{
			addrs:     t.addrsOf(index),
			up:        l.Attrs().Flags&net.FlagUp != 0,
			enclosed:  l.Type() == "bridge" && !carries(index, t.defaults) && !t.hasPhysicalPort(index),
			ipv6Route: carries(index, t.bestIPv6Defaults()),
		})
	}
	return links
}

func (t tables) addrsOf(index int) (addrs []linkAddr) {
	for _, a := range t.addrs {
		if a.LinkIndex == index && a.IPNet != nil {
			addrs = append(addrs, linkAddr{Prefix: prefixOf(a.IPNet), stable: a.Flags&unstable == 0})
		}
	}
	return addrs
}

func (t tables) hasPhysicalPort(bridge int) bool {
	return slices.ContainsFunc(t.links, func(l netlink.Link) bool {
		return l.Attrs().MasterIndex == bridge && !slices.Contains(guestPorts, l.Type())
	})
}

// bestIPv6Defaults leaves out the routes in reserve, such as Wi-Fi's while a cable is plugged in.
func (t tables) bestIPv6Defaults() (best []netlink.Route) {
	for _, r := range t.defaults {
		switch {
		case r.Family != netlink.FAMILY_V6:
		case len(best) == 0 || r.Priority < best[0].Priority:
			best = []netlink.Route{r}
		case r.Priority == best[0].Priority:
			best = append(best, r)
		}
	}
	return best
}

func carries(index int, routes []netlink.Route) bool {
	isHop := func(hop *netlink.NexthopInfo) bool { return hop.LinkIndex == index }
	return slices.ContainsFunc(routes, func(r netlink.Route) bool {
		return r.LinkIndex == index || slices.ContainsFunc(r.MultiPath, isHop)
	})
}
