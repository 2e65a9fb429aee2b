package pool

import (
	"net/netip"
	"slices"
	"strings"
	"time"
)

// How long the answer to a lookup is used before the name is looked up again, behind a request.
const (
	originNameLife = time.Minute // a CDN moves its names often
	mirrorNameLife = 6 * time.Hour
	failedNameLife = 10 * time.Minute
	lookupWidth    = 16 // at once, in one set: a resolver drops queries past some rate
	maxAddresses   = 8  // of one mirror
)

// Lookups gives the mirrors whose names are to be looked up now, and counts them as under way.
// The origin comes first, as every election asks it.
func (s *Set) Lookups(now time.Time, origin *Mirror) (due []*Mirror) {
	if s.startLookup(now, origin) {
		due = append(due, origin)
	}
	if now.Sub(s.scanned) < time.Second {
		return due
	}
	s.scanned = now
	return append(due, s.MoreLookups()...)
}

// MoreLookups goes on with those that were due at the last request. A name that has failed since waits for the next.
func (s *Set) MoreLookups() (due []*Mirror) {
	for _, m := range s.Mirrors {
		if s.resolving < lookupWidth && (m.Official() || !s.Slow()) && s.startLookup(s.scanned, m) {
			due = append(due, m)
		}
	}
	return due
}

func (s *Set) startLookup(now time.Time, m *Mirror) bool {
	if m.resolving || now.Before(m.due) {
		return false
	}
	m.resolving = true
	s.resolving++
	return true
}

// Resolving reports whether more endpoints may be about to appear.
func (s *Set) Resolving() bool { return s.resolving > 0 }

// Resolving reports whether m's name is being looked up.
func (m *Mirror) Resolving() bool { return m.resolving }

// A Resolution is the end of a lookup.
type Resolution struct {
	Addrs     []netip.Addr // the zero address stands for the parent proxy
	Egress    []netip.Addr // this machine's
	Canonical string
	Failure   Failure
	Gone      bool // the name does not exist, as opposed to the resolver not answering
}

// Resolved records a lookup. A mirror keeps its addresses when the resolver is merely away.
func (s *Set) Resolved(now time.Time, m *Mirror, r Resolution) {
	m.resolving, m.Lookup, m.Canonical = false, r.Failure, r.Canonical
	s.resolving--
	m.due = now.Add(nameLife(m, r))
	if r.Failure.Failed() && !r.Gone {
		return
	}
	addrs := m.allowed(r.Addrs)
	if s.hasTwin(m) {
		addrs = nil
	}
	s.place(m, placesOf(m.URL.Host, addrs, r.Egress))
}

func nameLife(m *Mirror, r Resolution) time.Duration {
	switch failed := r.Failure.Failed(); {
	case failed && m.Official():
		return time.Second // the client's next try must find the network back
	case failed:
		return failedNameLife
	case m.Official():
		return originNameLife
	}
	return mirrorNameLife
}

// allowed keeps the addresses within m's reach, and of too many, those it has scores for.
func (m *Mirror) allowed(addrs []netip.Addr) []netip.Addr {
	var known, v4, v6 []netip.Addr
	for _, a := range slices.Compact(slices.SortedFunc(slices.Values(addrs), netip.Addr.Compare)) {
		switch {
		case a.IsValid() && !m.Reach.Allows(a):
			m.Lookup = Failf(Forbidden, "the address policy forbids its address %s", a)
		case slices.ContainsFunc(m.Endpoints, func(e *Endpoint) bool { return e.Addr == a }):
			known = append(known, a)
		case a.Is6():
			v6 = append(v6, a)
		default:
			v4 = append(v4, a)
		}
	}
	// Neither family may crowd out the other, as either may be the only one that works from here.
	room := max(0, maxAddresses-len(known)) / 2
	return slices.Concat(known, v4[:min(len(v4), room)], v6[:min(len(v6), room)])
}

// hasTwin reports whether a listed mirror is another member under a second name.
func (s *Set) hasTwin(m *Mirror) bool {
	if m.Canonical == "" || m.Source == Seed {
		return false
	}
	return slices.ContainsFunc(s.Mirrors, func(other *Mirror) bool {
		return other != m && len(other.Endpoints) > 0 && strings.EqualFold(other.Canonical, m.Canonical) &&
			other.URL.Port() == m.URL.Port() && other.URL.Path == m.URL.Path
	})
}

// Unresolved explains the mirrors that have no endpoint.
func (s *Set) Unresolved() []Refusal {
	var refusals []Refusal
	for _, m := range s.Mirrors {
		if len(m.Endpoints) == 0 && m.Lookup.Failed() && m.Official() {
			refusals = append(refusals, Refusal{m, m.Lookup})
		}
	}
	return refusals
}
