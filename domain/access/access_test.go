package access_test

import (
	"net/netip"
	"strings"
	"testing"

	"aptriever/domain/access"
	"aptriever/domain/address"
	"aptriever/domain/config"
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func rights(client string, forwarded bool, c config.Config) access.Rights {
	site := address.Site{Subnets: prefixes("198.51.100.0/24", "172.17.0.0/16"), Bridges: prefixes("172.17.0.0/16")}
	c.ConnectPorts = []uint16{443}
	return access.Of(netip.MustParseAddr(client), forwarded, site, &c)
}

func TestWhoIsServed(t *testing.T) {
	for served, c := range map[string]config.Config{
		"127.0.0.1 172.17.0.2":                       {Mode: config.Laptop},
		"127.0.0.1 172.17.0.2 10.0.0.1 198.51.100.7": {Mode: config.LAN},
		"203.0.113.1":                                {Mode: config.Laptop, AllowClients: prefixes("203.0.113.0/24")},
	} {
		for client := range strings.FieldsSeq("127.0.0.1 172.17.0.2 10.0.0.1 198.51.100.7 203.0.113.1") {
			refusal := rights(client, false, c).Refusal
			if want := strings.Contains(served, client); want != (refusal == "") || !want && !strings.Contains(refusal, "allow_clients") {
				t.Errorf("%s, where %s are served: the refusal is %q", client, served, refusal)
			}
		}
	}
}

func TestOnlyLoopbackNeedsNoProof(t *testing.T) {
	for _, c := range []struct {
		client                      string
		forwarded, everything, want bool
	}{
		{"127.0.0.1", false, false, true},
		{"127.0.0.1", true, false, false},
		{"172.17.0.2", false, false, false},
		{"172.17.0.2", true, true, true},
	} {
		if got := rights(c.client, c.forwarded, config.Config{ProxyEverything: c.everything}).Anything; got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestAForwardedRequestReachesOnlyAllowedOrigins(t *testing.T) {
	reach := rights("127.0.0.1", true, config.Config{AllowOrigins: prefixes("10.9.0.0/16")}).Reach
	for to, want := range map[string]bool{"127.0.0.1": false, "10.0.0.1": false, "10.9.0.1": true, "192.0.2.1": true} {
		if got := reach.Allows(netip.MustParseAddr(to)); got != want {
			t.Errorf("%s: allowed is %t", to, got)
		}
	}
}

func TestTunnels(t *testing.T) {
	for _, c := range []struct {
		client string
		named  []netip.Prefix
		port   uint16
		advice string
	}{
		{"10.0.0.1", nil, 443, ""},
		{"127.0.0.1", nil, 25, "connect_ports"},
		{"198.51.100.7", nil, 443, "allow_clients"},
		{"198.51.100.7", prefixes("198.51.100.0/24"), 443, ""},
	} {
		got := rights(c.client, false, config.Config{Mode: config.LAN, AllowClients: c.named}).TunnelRefusal(c.port)
		if (got == "") != (c.advice == "") || !strings.Contains(got, c.advice) {
			t.Errorf("%+v: the refusal is %q", c, got)
		}
	}
}
