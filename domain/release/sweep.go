package release

import (
	"slices"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

const (
	// probeTime is how long a probe counts against a sweep's width. An endpoint that takes longer is no use anyway.
	probeTime = 3 * time.Second
	// probeRate is the capacity, in bytes a second, at which one more probe at once costs a download under 3 %.
	probeRate = 500e3
)

// A Sweep peeks at a release on every endpoint that is due, in the order of the set. It learns time to
// first byte, lag, and who is no mirror at all. It never raises a watermark, as a head has no signature.
type Sweep struct {
	set     *pool.Set
	history *History
	k       *tuning.Constants

	began   time.Time
	ballots []*ballot
	pending []*ballot
	asked   map[*pool.Endpoint]bool
}

// NewSweep makes a sweep, which its first Woke starts.
func NewSweep(k *tuning.Constants, set *pool.Set, history *History) *Sweep {
	return &Sweep{set: set, history: history, k: k, asked: map[*pool.Endpoint]bool{}}
}

// SweepDue reports whether a set has something to learn from a sweep, and a link that can spare one.
// A few mirrors need none, as every election hears them.
func SweepDue(now time.Time, set *pool.Set, k *tuning.Constants) bool {
	if len(set.Mirrors) <= k.StartSeats && !set.Pool || set.Slow() || set.Link.Nearest == 0 {
		return false
	}
	return set.Resolving() || slices.ContainsFunc(set.Endpoints(), func(e *pool.Endpoint) bool { return due(now, e, k) })
}

func due(now time.Time, e *pool.Endpoint, k *tuning.Constants) bool {
	age := now.Sub(e.Probed)
	return age > k.SweepEvery || e.DialFailures > 0 && age > k.Freshness
}

// Step takes what happened and gives what to do.
func (s *Sweep) Step(now time.Time, e Event) (out []Command) {
	if s.began.IsZero() {
		s.began = now
	}
	switch e := e.(type) {
	case Moved:
		return nil
	case Heard:
		s.hear(now, e)
	}
	s.pending = slices.DeleteFunc(s.pending, func(b *ballot) bool { return b.done || now.Sub(b.asked) > probeTime })
	for _, endpoint := range s.set.Endpoints() {
		if len(s.pending) >= s.width() {
			break
		}
		if due(now, endpoint, s.k) && !s.asked[endpoint] {
			b := newBallot(now, len(s.ballots), endpoint, s.history, true)
			s.ballots, s.pending, s.asked[endpoint] = append(s.ballots, b), append(s.pending, b), true
			out = append(out, b.Ask)
		}
	}
	if len(s.pending) > 0 || s.set.Resolving() {
		return append(out, Wake{now.Add(probeTime / 8)})
	}
	return append(out, s.close(now))
}

func (s *Sweep) width() int {
	if capacity := s.set.Link.Capacity; capacity > 0 {
		return min(int(capacity/probeRate), s.k.SweepWidth)
	}
	return s.k.SweepWidth
}

func (s *Sweep) hear(now time.Time, heard Heard) {
	b := s.ballots[heard.Ask]
	b.count(now, heard, s.history)
	b.observe(s.history)
	if b.failure.Failed() && b.Endpoint.DialFailures == 0 {
		s.demote(now, b)
	}
}

// demote seats an endpoint that answers, but not with the release, behind all that do: a parked name is often near.
func (s *Sweep) demote(now time.Time, b *ballot) {
	b.Endpoint.Probed = now
	b.Endpoint.Observe(string(s.history.Path), pool.Observation{At: now, Lag: s.k.ObservationLife, Missing: b.failure.Cause == pool.Missing})
}

func (s *Sweep) close(now time.Time) Close {
	for _, b := range s.ballots {
		if !b.done && s.set.Link.Heard.After(b.asked) {
			s.demote(now, b)
		}
	}
	if len(s.ballots) == 0 {
		return Close{}
	}
	return Close{[]*event.Poll{newPoll(event.KindSweep, s.began, now, s.history, s.ballots)}}
}
