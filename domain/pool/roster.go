package pool

import (
	"cmp"
	"hash/fnv"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// How long after an attempt a list is asked for again.
const (
	listLife      = 24 * time.Hour
	failedList    = time.Hour
	failedAndBare = time.Minute // the pool is only its seed
)

// A Roster is the last good copy of a list.
type Roster struct {
	Members map[string]Member `json:"members"` // by URL
	Fetched time.Time         `json:"fetched,omitzero"`
	Tried   time.Time         `json:"tried,omitzero"`
}

// Due reports whether the list is to be fetched, for a pool that has or has not grown beyond its seeds.
func (r *Roster) Due(now time.Time, grown bool) bool {
	retry := failedAndBare
	if grown {
		retry = failedList
	}
	return now.Sub(r.Fetched) > listLife && now.Sub(r.Tried) > retry
}

// Replace takes a list that has just been fetched.
func (r *Roster) Replace(now time.Time, members []Member) {
	r.Members, r.Fetched = map[string]Member{}, now
	for _, m := range members {
		r.Members[m.URL.String()] = m
	}
}

// A Muster is all that decides who is in a pool, and in which order they are measured.
type Muster struct {
	Plan
	Rosters map[List]*Roster
	Added   []*url.URL
	Region  string   // on EC2
	Exclude []string // hosts, with their subdomains
	Site    Location
	Shuffle uint64 // so that not all sites of a country try the same mirrors first
}

// Members gives the seeds, the additions, and then the listed mirrors by echelon.
func (m *Muster) Members() []Member {
	var members []Member
	for _, u := range m.Added {
		members = append(members, Member{URL: u, Source: Added})
	}
	members = slices.DeleteFunc(slices.Concat(members, m.InRegion(m.Region), m.listed()), m.excluded)
	for i, s := range m.Seeds {
		members = slices.Insert(members, i, s.Member)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(members, func(member Member) bool {
		place := strings.ToLower(member.URL.Host) + member.URL.Path
		repeated := seen[place]
		seen[place] = true
		return repeated
	})
}

func (m *Muster) excluded(member Member) bool {
	host := "." + strings.ToLower(member.URL.Hostname())
	return slices.ContainsFunc(m.Exclude, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

func (m *Muster) listed() (members []Member) {
	type entry struct {
		Member
		echelon int
		lot     uint64
	}
	var entries []entry
	for _, list := range m.Lists {
		roster := m.Rosters[list].Members
		for _, text := range slices.Sorted(maps.Keys(roster)) {
			member := roster[text]
			if member.URL, _ = url.Parse(text); member.URL == nil {
				continue
			}
			if member.Source = Listed; len(member.Only)+len(member.Not) == 0 {
				member.Only = m.Usual
			}
			lot := fnv.New64a()
			lot.Write([]byte(text))
			entries = append(entries, entry{member, m.echelon(member, list), lot.Sum64() * (m.Shuffle | 1)})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(a.echelon-b.echelon, cmp.Compare(b.Bandwidth, a.Bandwidth), cmp.Compare(a.lot, b.lot))
	})
	for _, e := range entries {
		members = append(members, e.Member)
	}
	return members
}

// echelon is 0 in the site's country, 1 on its continent, and 2 elsewhere.
func (m *Muster) echelon(member Member, list List) int {
	switch at := member.Location; {
	case list == UbuntuNearby, at.Country != "" && at.Country == m.Site.Country:
		return 0
	case at.Continent != "" && at.Continent == m.Site.Continent:
		return 1
	}
	return 2
}

// Enlist makes these the members of s. Those that stay keep their scores, and those that leave have them put by.
func (s *Set) Enlist(now time.Time, members []Member) {
	old := map[string]*Mirror{}
	for _, m := range s.Mirrors {
		old[m.URL.String()] = m
	}
	s.Mirrors, s.endpoints, s.scanned = nil, nil, time.Time{}
	for _, member := range members {
		m := old[member.URL.String()]
		if delete(old, member.URL.String()); m == nil {
			m = &Mirror{Member: member}
			s.restore(m)
		}
		m.Only, m.Not = member.Only, member.Not
		s.Mirrors = append(s.Mirrors, m)
	}
	for name, m := range old {
		s.reserve[name] = m.score(now)
		s.place(m, nil)
	}
}
