package world

import (
	"log"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"aptriever/tests/benchmark/scenario"
)

const (
	ttl        = 300
	referralMS = 20 // to learn a domain's name server from its top-level domain's
)

// A resolver is the cache of the provider's name server.
type resolver struct {
	mu    sync.Mutex
	known map[string]time.Time // from when
}

// delay is how long a name takes to look up. Only the distributions' own are popular
// enough to be cached already; a mirror's name server is as far away as the mirror.
func (r *resolver) delay(name string, hosts []*host) time.Duration {
	if len(hosts) == 0 || !hosts[0].Listed {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known == nil {
		r.known = map[string]time.Time{}
	}
	if _, ok := r.known[name]; !ok {
		r.known[name] = time.Now().Add(scenario.Milliseconds(referralMS + hosts[0].RTT))
	}
	return time.Until(r.known[name])
}

func (r *resolver) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known = nil
}

func (w *World) serveDNS(conn net.PacketConn) {
	buf := make([]byte, mtu)
	for {
		n, from, err := conn.ReadFrom(buf)
		if err != nil {
			log.Printf("the resolver stopped: %v", err)
			return
		}
		var query dnsmessage.Message
		if query.Unpack(buf[:n]) != nil || len(query.Questions) != 1 {
			continue
		}
		name := strings.ToLower(strings.TrimSuffix(query.Questions[0].Name.String(), "."))
		hosts := w.plan.Load().byName[name]
		if packed, err := reply(query, name, hosts).Pack(); err == nil {
			time.AfterFunc(w.resolver.delay(name, hosts), func() { _, _ = conn.WriteTo(packed, from) })
		}
	}
}

func reply(query dnsmessage.Message, name string, hosts []*host) *dnsmessage.Message {
	m := &dnsmessage.Message{Questions: query.Questions}
	m.Header = dnsmessage.Header{ID: query.ID, Response: true, RecursionDesired: true, RecursionAvailable: true}
	if len(hosts) == 0 || hosts[0].Fault == scenario.Gone {
		m.RCode = dnsmessage.RCodeNameError
		return m
	}
	owner := query.Questions[0].Name
	if canonical := dnsmessage.MustNewName(hosts[0].Host + "."); name != hosts[0].Host {
		m.Answers = append(m.Answers, record(owner, &dnsmessage.CNAMEResource{CNAME: canonical}))
		owner = canonical
	}
	for _, h := range hosts {
		for _, addr := range h.addrs {
			if kind, body := addressRecord(addr); kind == query.Questions[0].Type {
				m.Answers = append(m.Answers, record(owner, body))
			}
		}
	}
	return m
}

func addressRecord(addr netip.Addr) (dnsmessage.Type, dnsmessage.ResourceBody) {
	if addr.Is4() {
		return dnsmessage.TypeA, &dnsmessage.AResource{A: addr.As4()}
	}
	return dnsmessage.TypeAAAA, &dnsmessage.AAAAResource{AAAA: addr.As16()}
}

func record(owner dnsmessage.Name, body dnsmessage.ResourceBody) dnsmessage.Resource {
	return dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: owner, Class: dnsmessage.ClassINET, TTL: ttl}, Body: body}
}
