package pool

import (
	"maps"
	"slices"
	"time"
)

// ScoresVersion is the format of Scores.
const ScoresVersion = 1

// reserveLife is how long the scores of a mirror outlive its membership, as lists drop mirrors for a while.
const reserveLife = 30 * 24 * time.Hour

// Scores is what is kept of the sets from one run to the next.
type Scores struct {
	Version int                      `json:"version"`
	Sets    map[string][]MirrorScore `json:"sets"`
}

// A MirrorScore is what is kept of one mirror.
type MirrorScore struct {
	URL       string          `json:"url"`
	Member    time.Time       `json:"member"` // when it last was one
	Canonical string          `json:"canonical,omitempty"`
	Due       time.Time       `json:"lookup_due,omitzero"`
	Endpoints []EndpointScore `json:"endpoints,omitempty"`
}

// An EndpointScore is what is kept of one endpoint.
type EndpointScore struct {
	Place
	Learned
	Rate         float64       `json:"rate,omitempty"`
	RTT          time.Duration `json:"rtt_ns,omitempty"`
	DialFailures int           `json:"dial_failures,omitempty"`
	BenchedUntil time.Time     `json:"benched_until,omitzero"`
	BenchCause   Cause         `json:"bench_cause,omitempty"`
	BenchReason  string        `json:"bench_reason,omitempty"`
}

// Scores gives a copy of what has been learned of s.
func (s *Set) Scores(now time.Time) []MirrorScore {
	var scores []MirrorScore
	for _, m := range s.Mirrors {
		scores = append(scores, m.score(now))
	}
	for _, url := range slices.Sorted(maps.Keys(s.reserve)) {
		if score := s.reserve[url]; now.Sub(score.Member) < reserveLife {
			scores = append(scores, score)
		}
	}
	return scores
}

func (m *Mirror) score(now time.Time) MirrorScore {
	score := MirrorScore{URL: m.URL.String(), Member: now, Canonical: m.Canonical, Due: m.due}
	for _, e := range m.Endpoints {
		learned := e.Learned
		learned.Releases, learned.Lacking = maps.Clone(e.Releases), maps.Clone(e.Lacking)
		score.Endpoints = append(score.Endpoints, EndpointScore{
			Place: e.Place, Learned: learned, Rate: e.Rate, RTT: e.RTT, DialFailures: min(e.DialFailures, 1),
			BenchedUntil: e.BenchedUntil, BenchCause: e.BenchReason.Cause, BenchReason: e.BenchReason.Detail,
		})
	}
	return score
}

// Restore gives the members their remembered addresses and scores, and keeps the rest for mirrors that may join.
func (s *Set) Restore(scores []MirrorScore) {
	for _, score := range scores {
		s.reserve[score.URL] = score
	}
	for _, m := range s.Mirrors {
		s.restore(m)
	}
}

func (s *Set) restore(m *Mirror) {
	score, ok := s.reserve[m.URL.String()]
	if !ok {
		return
	}
	delete(s.reserve, score.URL)
	m.Canonical = score.Canonical
	if !m.Official() && len(score.Endpoints) > 0 {
		m.due = score.Due
	}
	for _, kept := range score.Endpoints {
		d := s.board.join(kept.Place)
		d.Rate, d.RTT, d.DialFailures = kept.Rate, kept.RTT, kept.DialFailures
		d.bench(kept.BenchedUntil, Failure{Cause: kept.BenchCause, Detail: kept.BenchReason})
		m.Endpoints = append(m.Endpoints, &Endpoint{Mirror: m, Destination: d, Learned: kept.Learned})
	}
	s.endpoints = nil
}
