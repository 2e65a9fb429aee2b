package sysdns

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"testing"

	dns "golang.org/x/net/dns/dnsmessage"

	"aptriever/ports"
)

var (
	aliases = map[string]string{"mirror.example.": "cdn.example.", "cdn.example.": "edge.example."}
	edge4   = netip.MustParseAddr("192.0.2.1")
	edge6   = netip.MustParseAddr("2001:db8::1")
)

// fakeResolver asks only a server of its own, on loopback.
func fakeResolver(t *testing.T) ports.Resolver {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	go serve(server)
	r := New()
	r.system.PreferGo = true
	r.system.Dial = func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", server.LocalAddr().String())
	}
	return r
}

func serve(server net.PacketConn) {
	for buffer := make([]byte, 1500); ; {
		n, client, err := server.ReadFrom(buffer)
		var query dns.Message
		if err != nil || query.Unpack(buffer[:n]) != nil {
			return
		}
		reply := dns.Message{ID: query.ID, Response: true, RecursionAvailable: true, Questions: query.Questions}
		reply.Answers, reply.RCode = answer(query.Questions[0].Name.String(), query.Questions[0].Type)
		packed, _ := reply.Pack()
		_, _ = server.WriteTo(packed, client)
	}
}

func answer(name string, kind dns.Type) ([]dns.Resource, dns.RCode) {
	header := dns.ResourceHeader{Name: dns.MustNewName(name), Class: dns.ClassINET}
	switch {
	case aliases[name] != "":
		rest, code := answer(aliases[name], kind)
		alias := dns.Resource{Header: header, Body: &dns.CNAMEResource{CNAME: dns.MustNewName(aliases[name])}}
		return append([]dns.Resource{alias}, rest...), code
	case name == "broken.example.":
		return nil, dns.RCodeServerFailure
	case name != "edge.example.":
		return nil, dns.RCodeNameError
	case kind == dns.TypeA:
		return []dns.Resource{{Header: header, Body: &dns.AResource{A: edge4.As4()}}}, dns.RCodeSuccess
	case kind == dns.TypeAAAA:
		return []dns.Resource{{Header: header, Body: &dns.AAAAResource{AAAA: edge6.As16()}}}, dns.RCodeSuccess
	}
	return nil, dns.RCodeSuccess
}

func TestLookup(t *testing.T) {
	r := fakeResolver(t)
	for host, want := range map[string][]netip.Addr{
		"mirror.example":   {edge4, edge6},
		"::ffff:192.0.2.1": {edge4},
		"2001:db8::1":      {edge6},
	} {
		got, err := r.Lookup(t.Context(), host)
		if slices.SortFunc(got, netip.Addr.Compare); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", host, got, err)
		}
	}
}

func TestNoSuchHostIsNotNoAnswer(t *testing.T) {
	r := fakeResolver(t)
	for host, gone := range map[string]bool{"gone.example": true, "broken.example": false} {
		_, lookupErr := r.Lookup(t.Context(), host)
		_, canonicalErr := r.Canonical(t.Context(), host)
		for _, err := range []error{lookupErr, canonicalErr} {
			if err == nil || errors.Is(err, ports.ErrNoSuchHost) != gone {
				t.Errorf("%s: got %v", host, err)
			}
		}
	}
}

func TestCanonical(t *testing.T) {
	r := fakeResolver(t)
	for host, want := range map[string]string{"Mirror.Example": "edge.example", "edge.example.": "edge.example", "192.0.2.1": "192.0.2.1"} {
		if got, err := r.Canonical(t.Context(), host); err != nil || got != want {
			t.Errorf("%s: got %q, %v", host, got, err)
		}
	}
}
