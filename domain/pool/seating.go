package pool

import (
	"cmp"
	"slices"
	"time"
)

// fanOutPerMirror keeps the endpoints asked at once from being one mirror many times over.
const fanOutPerMirror = 2

// A Need is what endpoints are ranked for.
type Need struct {
	Bytes   int64  // that each is to deliver: none ranks by time to first byte, many by throughput
	Arch    string // of most of the files
	Release string // the path that laggards are judged on; "": any
}

// Ranking gives all endpoints, best first. Laggards come after the others, and the unhealthy last.
func (s *Set) Ranking(now time.Time, need Need) []*Endpoint {
	type ranked struct {
		*Endpoint
		tier int
		cost float64
	}
	rate, distance := s.Medians()
	all := make([]ranked, len(s.Endpoints()))
	for i, e := range s.Endpoints() {
		// A new connection spends a few round trips on its handshake and slow start.
		const roundTrips = 4
		wait := cmp.Or(e.Distance(), distance).Seconds() * roundTrips * float64(1+e.Failures+e.DialFailures)
		all[i] = ranked{e, s.tier(now, e, need), wait + float64(need.Bytes)/cmp.Or(e.Rate, rate)}
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.cost, b.cost))
	})
	ranking := make([]*Endpoint, len(all))
	for i, r := range all {
		ranking[i] = r.Endpoint
	}
	return ranking
}

func (s *Set) tier(now time.Time, e *Endpoint, need Need) int {
	switch k := s.board.k; {
	case e.Benched(now) && e.BenchReason.Cause == Wrong:
		return 4
	case !e.Healthy(now, need.Arch, k):
		return 3
	case !e.Reachable(now, k):
		return 2
	case e.Verdict(now, need.Release, k) == Laggard:
		return 1
	}
	return 0
}

// Medians gives the throughput and the time to first byte that stand in for unknown ones.
func (s *Set) Medians() (rate float64, distance time.Duration) {
	var rates []float64
	var distances []time.Duration
	for _, e := range s.Endpoints() {
		if e.Rate > 0 {
			rates = append(rates, e.Rate)
		}
		if e.Distance() > 0 {
			distances = append(distances, e.Distance())
		}
	}
	return cmp.Or(median(rates), s.board.k.DefaultRate), cmp.Or(median(distances), 100*time.Millisecond)
}

func median[T cmp.Ordered](values []T) (m T) {
	if len(values) == 0 {
		return m
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// Unexplored gives the healthy endpoints with no throughput sample: the operator's additions, then the nearest.
func (s *Set) Unexplored(now time.Time, arch string) []*Endpoint {
	unexplored := slices.DeleteFunc(s.Ranking(now, Need{Arch: arch}), func(e *Endpoint) bool {
		return e.Rate > 0 || s.tier(now, e, Need{Arch: arch}) > 0
	})
	first := func(e *Endpoint) int {
		if e.Mirror.Source == Added || e.Mirror.Source == EC2 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(unexplored, func(a, b *Endpoint) int { return first(a) - first(b) })
	return unexplored
}

// Fits reports whether e may join a fan-out.
func Fits(fanOut []*Endpoint, e *Endpoint) bool {
	same := 0
	for _, other := range fanOut {
		if other == e {
			return false
		}
		if other.Mirror == e.Mirror {
			same++
		}
	}
	return same < fanOutPerMirror
}
