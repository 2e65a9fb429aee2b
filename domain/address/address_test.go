package address_test

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aptriever/domain/address"
)

var addr, prefix = netip.MustParseAddr, netip.MustParsePrefix

func TestClassOf(t *testing.T) {
	for class, list := range map[address.Class]string{
		address.Public:   "192.0.2.1 2001:db8::1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0",
		address.Private:  "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.0 100.127.255.255 fd12::1 fec0::1 64:ff9b:1::1",
		address.Loopback: "127.0.0.1 127.255.0.1 ::1",
		address.Unusable: "0.0.0.0 0.1.2.3 :: 169.254.0.1 fe80::1%eth0 224.0.0.1 ff02::1 240.0.0.1 255.255.255.255 fd00:ec2::254",
	} {
		for text := range strings.FieldsSeq(list) {
			if got := address.ClassOf(addr(text)); got != class {
				t.Errorf("%s is of class %d, want %d", text, got, class)
			}
		}
	}
}

func TestIPv4InsideIPv6IsJudgedAsIPv4(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SampledFrom([]byte{10, 100, 127, 169, 172, 192, 203, 224}).Draw(t, "first")
		v4 := [4]byte{first, rapid.Byte().Draw(t, "second"), 0, 9}
		for carrier, offset := range map[string]int{"::ffff:0:0": 12, "64:ff9b::": 12, "::": 12, "2002::": 2} {
			v6 := addr(carrier).As16()
			copy(v6[offset:], v4[:])
			if a := netip.AddrFrom16(v6); address.ClassOf(a) != address.ClassOf(netip.AddrFrom4(v4)) {
				t.Fatalf("%s is not judged as %v", a, v4)
			}
		}
	})
}

func TestAClientReachesOnlyWhatItCouldByItself(t *testing.T) {
	bridge := prefix("172.17.0.0/16")
	site := address.Site{Subnets: []netip.Prefix{prefix("192.168.1.0/24"), bridge}, Bridges: []netip.Prefix{bridge}}
	allowed := []netip.Prefix{prefix("10.9.0.0/16"), prefix("169.254.0.0/16")}
	for client, reaches := range map[string]string{
		"127.0.0.1":   "192.0.2.1 10.9.0.1 192.168.1.9 10.0.0.1 127.0.0.1",
		"172.17.0.2":  "192.0.2.1 10.9.0.1 192.168.1.9 10.0.0.1",
		"192.168.1.2": "192.0.2.1 10.9.0.1 192.168.1.9",
		"192.168.2.2": "192.0.2.1 10.9.0.1",
	} {
		for to := range strings.FieldsSeq("192.0.2.1 10.9.0.1 192.168.1.9 10.0.0.1 127.0.0.1 169.254.0.1") {
			if got := site.ReachOf(addr(client), allowed).Allows(addr(to)); got != strings.Contains(reaches, to) {
				t.Errorf("from %s to %s: allowed is %t", client, to, got)
			}
		}
	}
}

func TestOnlyAPrivateHostRedirectsToAPrivateOne(t *testing.T) {
	for from, want := range map[string]bool{"192.0.2.1": false, "10.0.0.2": true} {
		if got := address.Operator.After(addr(from)).Allows(addr("10.0.0.1")); got != want {
			t.Errorf("after %s: allowed is %t", from, got)
		}
	}
}
