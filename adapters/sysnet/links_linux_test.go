package sysnet

import (
	"fmt"
	"net"
	"testing"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

func attrs(index, master int) netlink.LinkAttrs {
	return netlink.LinkAttrs{Index: index, MasterIndex: master, Flags: net.FlagUp}
}

func addr(index int, text string, flags int) netlink.Addr {
	ip, network, _ := net.ParseCIDR(text)
	return netlink.Addr{LinkIndex: index, IPNet: &net.IPNet{IP: ip, Mask: network.Mask}, Flags: flags}
}

func TestBridgesHoldOnlyGuests(t *testing.T) {
	const docker, lan, uplink = 1, 2, 3
	site := siteOf(tables{
		links: []netlink.Link{
			&netlink.Bridge{LinkAttrs: attrs(docker, 0)}, &netlink.Veth{LinkAttrs: attrs(11, docker)},
			&netlink.Bridge{LinkAttrs: attrs(lan, 0)}, &netlink.Device{LinkAttrs: attrs(12, lan)},
			&netlink.Bridge{LinkAttrs: attrs(uplink, 0)}, &netlink.Veth{LinkAttrs: attrs(13, uplink)},
		},
		addrs: []netlink.Addr{
			addr(docker, "172.17.0.1/16", 0), addr(docker, "fe80::1/64", 0),
			addr(lan, "192.168.1.2/24", 0), addr(uplink, "10.0.0.2/24", 0),
		},
		defaults: []netlink.Route{{LinkIndex: uplink, Family: netlink.FAMILY_V4}},
	}.describe())
	const want = "[172.17.0.0/16] [172.17.0.0/16 192.168.1.0/24 10.0.0.0/24]"
	if got := fmt.Sprint(site.Bridges, site.Subnets); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEgressIsOneStableAddressForEachProvider(t *testing.T) {
	const cable, wifi = 1, 2
	site := siteOf(tables{
		links: []netlink.Link{&netlink.Device{LinkAttrs: attrs(cable, 0)}, &netlink.Device{LinkAttrs: attrs(wifi, 0)}},
		addrs: []netlink.Addr{
			addr(cable, "2001:db8:a::9/64", 0), addr(cable, "2001:db8:a::5/128", 0), addr(cable, "2001:db8:b::5/64", 0),
			addr(cable, "2001:db8:a::1/64", unix.IFA_F_TEMPORARY), addr(cable, "2001:db8:c::1/64", unix.IFA_F_DEPRECATED),
			addr(cable, "2001:db8:d::1/64", unix.IFA_F_TENTATIVE), addr(cable, "fd00::1/64", 0), addr(cable, "fe80::1/64", 0),
			addr(cable, "192.0.2.1/24", 0), addr(wifi, "2001:db8:e::1/64", 0),
		},
		defaults: []netlink.Route{
			{LinkIndex: wifi, Family: netlink.FAMILY_V6, Priority: 600},
			{MultiPath: []*netlink.NexthopInfo{{LinkIndex: cable}}, Family: netlink.FAMILY_V6, Priority: 100},
		},
	}.describe())
	if got := fmt.Sprint(site.Egress); got != "[2001:db8:a::5 2001:db8:b::5]" {
		t.Errorf("got %s", got)
	}
}
