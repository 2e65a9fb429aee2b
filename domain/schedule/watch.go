package schedule

import (
	"slices"
	"time"

	"aptriever/domain/pool"
)

// watch gives up on a line that is silent for too long, or is busy with bytes that nobody needs.
func (s *Scheduler) watch(l *line) {
	switch {
	case l.dial != nil:
		if waited := s.now.Sub(l.dial.began); waited > s.dialLimit(l) {
			s.do(StopDial{l.dial.id})
			s.dialFailed(l, pool.Failf(pool.Silent, "no connection after %s", waited.Round(time.Second)))
		}
	case len(l.pipeline) == 0:
	case s.now.Sub(l.heard) > s.stallLimit(l):
		s.stall(l)
	case s.worthHangingUp(l):
		s.hangUp(l, pool.Failf(pool.Withdrawn, "overtaken"))
	}
}

// explained is the longest silence that the path accounts for: lost packets, and a slow link's queue.
func (s *Scheduler) explained(c *crew, l *line) time.Duration {
	limit := max(4*l.latency(), min(2*l.gap, s.k.Patience/4))
	if capacity := c.set.Link.Capacity; capacity > 0 {
		limit = max(limit, seconds(float64(8*packet*len(s.busy))/capacity))
	}
	return min(limit, s.k.Patience)
}

func (s *Scheduler) dialLimit(l *line) time.Duration {
	limit := max(s.k.MinDial, 4*l.rtt())
	if s.now.Sub(l.dial.crew.set.Link.Heard) < limit {
		limit = max(limit, s.explained(l.dial.crew, l))
	}
	return limit << min(l.destination.DialFailures, 2)
}

// stallLimit is short when the rest can be asked for again at little cost, and long when it cannot.
func (s *Scheduler) stallLimit(l *line) time.Duration {
	t := l.pipeline[0]
	resumable := t.file != nil && t.answered && !l.destination.IgnoresRanges
	if t.file != nil && len(t.crew.set.Mirrors) > 1 || resumable {
		return min(max(s.k.MinStall, s.explained(t.crew, l))<<min(l.stalls, 6), s.k.Patience)
	}
	if t.errand != nil && t.errand.Wide && !t.answered && len(t.crew.set.Mirrors) > 1 {
		return min(max(s.k.MinAnswer, s.explained(t.crew, l))<<min(l.stalls, 6), s.k.Patience)
	}
	if t.answered && !t.crew.heardSince(l.heard, s.now) {
		return s.k.OutagePatience
	}
	return s.k.Patience
}

func (s *Scheduler) stall(l *line) {
	t, c := l.pipeline[0], l.pipeline[0].crew
	failure := pool.Failf(pool.Stalled, "sent nothing for %s", s.now.Sub(l.heard).Round(time.Second))
	blame := c.heardSince(l.heard, s.now) && !c.set.Slow()
	l.stalls++
	s.hangUp(l, failure)
	l.destination.Failed(s.now, failure, blame, s.k)
	s.charge(t, failure)
}

// worthHangingUp reports whether the useless bytes at the head of a pipeline take longer than a new connection.
func (s *Scheduler) worthHangingUp(l *line) bool {
	n := slices.IndexFunc(l.pipeline, func(t *transfer) bool { return !t.useless() })
	if n < 0 {
		n = len(l.pipeline)
	}
	var bytes int64
	for _, t := range l.pipeline[:n] {
		bytes += t.remaining().Len()
	}
	if bytes == 0 || slices.ContainsFunc(l.pipeline, func(t *transfer) bool { return t.errand != nil }) {
		return false
	}
	takes := l.outlook(s.now, l.pipeline[0].crew.typical).reach(float64(bytes))
	return takes > 3*l.rtt().Seconds()+s.k.DuplicateMargin.Seconds()
}
