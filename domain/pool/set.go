// Package pool knows the mirrors: their endpoints, what has been learned of them, and who to ask first.
package pool

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"aptriever/domain/tuning"
)

// A Board holds the destinations of all sets.
type Board struct {
	k            *tuning.Constants
	destinations map[Place]*Destination
}

// NewBoard makes an empty board.
func NewBoard(k *tuning.Constants) *Board {
	return &Board{k: k, destinations: map[Place]*Destination{}}
}

func (b *Board) join(p Place) *Destination {
	d := b.destinations[p]
	if d == nil {
		d = &Destination{Place: p}
		b.destinations[p] = d
	}
	d.users++
	return d
}

func (b *Board) leave(d *Destination) {
	if d.users--; d.users == 0 {
		delete(b.destinations, d.Place)
	}
}

// Convict benches a server for a definitive fault, over every egress address and archive.
func (b *Board) Convict(now time.Time, liar *Destination, f Failure) {
	for _, d := range b.destinations {
		if d.Host == liar.Host && d.Addr == liar.Addr {
			d.Proven = false
			d.bench(now.Add(b.k.LongBench), f)
		}
	}
}

// A Set is the mirrors of one archive.
type Set struct {
	Name    string
	Pool    bool      // aptriever built it, and its files never change
	Mirrors []*Mirror // the first is the seed
	Link    Link

	board     *Board
	endpoints []*Endpoint
	resolving int
	scanned   time.Time              // for names that are due
	strange   int                    // handshakes in a row that took far longer than their scores
	epoch     time.Time              // when the scores were last forgotten
	reserve   map[string]MirrorScore // by URL: the scores of mirrors that are not members today
}

// Link is what is known of the site's link, as far as a set's mirrors have shown it.
type Link struct {
	Capacity float64       // bytes a second when it was last the limit; 0: it never was
	Nearest  time.Duration // the shortest handshake since the last network epoch
	Heard    time.Time     // when any mirror last sent anything
}

// Reached notes the round trip of a line that is in use, which another set may have connected.
func (l *Link) Reached(rtt time.Duration) { l.Nearest = min(cmp.Or(l.Nearest, rtt), rtt) }

// NewSet makes a set on the board.
func (b *Board) NewSet(name string, members ...Member) *Set {
	s := &Set{Name: name, board: b, reserve: map[string]MirrorScore{}}
	for _, m := range members {
		s.Mirrors = append(s.Mirrors, &Mirror{Member: m})
	}
	return s
}

// Board gives the board that s is on.
func (s *Set) Board() *Board { return s.board }

// Seed is the mirror that stands in for the origin when a client names none.
func (s *Set) Seed() *Mirror { return s.Mirrors[0] }

// Secure reports whether nothing that is asked of s travels in the clear.
func (s *Set) Secure() bool {
	return !slices.ContainsFunc(s.Mirrors, func(m *Mirror) bool { return m.URL.Scheme != "https" })
}

// Sole reports whether s is a sole origin.
func (s *Set) Sole() bool { return len(s.Mirrors) == 1 && !s.Pool }

// Slow reports whether the link is so slow that bytes cost more than round trips.
// Until it has been measured, a satellite's delay is taken to mean so.
func (s *Set) Slow() bool {
	if s.Link.Capacity == 0 {
		return s.Link.Nearest >= s.board.k.Satellite
	}
	return s.Link.Capacity < s.board.k.SlowLink
}

// Roomy reports whether the link can spare bytes for guesses. A satellite's are dear, however fast they come.
func (s *Set) Roomy() bool { return !s.Slow() && s.Link.Nearest < s.board.k.Satellite }

// WaitInBytes is what the link could carry in the round trip that a client waits for a lone file.
func (s *Set) WaitInBytes() int64 {
	return int64(cmp.Or(s.Link.Capacity, s.board.k.DefaultRate) * s.Link.Nearest.Seconds())
}

// Endpoints lists the endpoints of all mirrors. The caller must not change the slice.
func (s *Set) Endpoints() []*Endpoint {
	if s.endpoints == nil {
		for _, m := range s.Mirrors {
			s.endpoints = append(s.endpoints, m.Endpoints...)
		}
	}
	return s.endpoints
}

// Close takes the set off its board.
func (s *Set) Close() {
	for _, m := range s.Mirrors {
		s.place(m, nil)
	}
}

// place gives a mirror these endpoints. Those it had already keep their scores.
func (s *Set) place(m *Mirror, places []Place) {
	old := m.Endpoints
	m.Endpoints, s.endpoints = nil, nil
	for _, p := range places {
		if i := slices.IndexFunc(old, func(e *Endpoint) bool { return e.Place == p }); i >= 0 {
			m.Endpoints, old = append(m.Endpoints, old[i]), slices.Concat(old[:i], old[i+1:])
		} else {
			m.Endpoints = append(m.Endpoints, &Endpoint{Mirror: m, Destination: s.board.join(p)})
		}
	}
	for _, e := range old {
		s.board.leave(e.Destination)
	}
}

// placesOf gives one place for each address, and for an IPv6 one, for each egress address.
// A single egress address is left to the kernel, so that scores outlive a change of prefix.
func placesOf(host string, addrs, egress []netip.Addr) []Place {
	var places []Place
	for _, a := range addrs {
		if !a.Is6() || a.IsLoopback() || a.IsPrivate() || len(egress) < 2 {
			places = append(places, Place{Host: host, Addr: a})
			continue
		}
		for _, from := range egress {
			places = append(places, Place{Host: host, Addr: a, Egress: from})
		}
	}
	return places
}
