package address

import "net/netip"

// A Site is this machine's place in the network.
type Site struct {
	Own     []netip.Addr   // every address of this machine
	Subnets []netip.Prefix // the networks it is attached to
	Bridges []netip.Prefix // those among Subnets that hold its containers and virtual machines
	Egress  []netip.Addr   // its stable, preferred, global IPv6 addresses on the default route's interface
}

// Near reports whether a client is on this machine, on one of its subnets, or on a private network.
func (s Site) Near(client netip.Addr) bool {
	class := ClassOf(client)
	return class == Loopback || class == Private || client.IsLinkLocalUnicast() || contains(s.Subnets, client)
}

// Hosts reports whether a client is this machine or one of its containers.
func (s Site) Hosts(client netip.Addr) bool {
	for _, own := range s.Own {
		if plain(own) == plain(client) {
			return true
		}
	}
	return ClassOf(client) == Loopback || contains(s.Bridges, client)
}

// ReachOf gives the addresses that a client could dial by itself, and those the operator adds.
func (s Site) ReachOf(client netip.Addr, allowed []netip.Prefix) Reach {
	if ClassOf(client) == Loopback {
		return Operator
	}
	reach := Reach{Private: contains(s.Bridges, client), Also: append([]netip.Prefix(nil), allowed...)}
	for _, subnet := range s.Subnets {
		if subnet.Contains(plain(client)) {
			reach.Also = append(reach.Also, subnet)
		}
	}
	return reach
}

// In reports whether a lies in one of the prefixes.
func In(a netip.Addr, prefixes []netip.Prefix) bool { return contains(prefixes, a) }
