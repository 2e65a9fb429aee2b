package schedule

import (
	"slices"
	"time"

	"aptriever/domain/pool"
)

// A dial is a line's handshake under way.
type dial struct {
	id    LineID
	crew  *crew
	began time.Time
}

// connect dials a line that is not up, once its destination has rested.
func (s *Scheduler) connect(c *crew, l *line, e *pool.Endpoint) {
	if l.up(s.now) || l.dial != nil || s.now.Before(e.RestUntil) {
		return
	}
	l.connected, l.dial = false, &dial{id: LineID(s.number()), crew: c, began: s.now}
	s.list(l)
	s.do(Dial{Line: l.dial.id, Endpoint: e, Slot: l.slot})
}

func (e Dialed) apply(s *Scheduler) {
	i := slices.IndexFunc(s.busy, func(l *line) bool { return l.dial != nil && l.dial.id == e.Line })
	if i < 0 {
		return
	}
	l := s.busy[i]
	if e.Failure.Failed() {
		s.dialFailed(l, e.Failure)
		return
	}
	// A kept connection answers a Dial at once, which says nothing of the link.
	if s.now.Sub(l.dial.began) >= e.RTT {
		l.dial.crew.set.Link.Heard = s.now
	}
	rtt := e.RTT
	if d := l.destination; d.RTT > 0 && l.stalls == 0 && s.now.Sub(d.Heard) < keptFor {
		rtt = min(rtt, d.RTT) // a handshake in mid-run waits in the link's queue, or loses a packet; after a stall the path may have changed
	}
	if c := l.dial.crew; c.received < s.k.SampleBytes && s.now.Sub(l.dial.began) >= e.RTT {
		c.set.Compare(l.destination.RTT, rtt)
	}
	l.destination.Connected(s.now, rtt)
	l.dial, l.connected, l.heard = nil, true, s.now
}

func (s *Scheduler) dialFailed(l *line, f pool.Failure) {
	c, d := l.dial.crew, l.destination
	// A missing route fails at once, which leaves no time to have heard others in.
	silent := s.now.Add(-max(s.now.Sub(l.dial.began), s.k.MinDial))
	linkWorks := f.Cause != pool.Silent || c.heardSince(silent, s.now)
	l.dial = nil
	switch {
	case !linkWorks && s.now.Sub(d.Heard) < s.k.OutagePatience:
		// A dropout, as this mirror was there before it. Fresh dials find its end sooner than TCP's own retries, which have backed off.
		d.RestUntil = s.now.Add(s.k.MinDial / 8)
	case l.slot > 0:
		c.tuner.pushedBack(l.slot)
		d.RestUntil = s.now.Add(l.rtt())
	default:
		d.Unreachable(s.now, f, linkWorks && (f.Cause != pool.Silent || !c.set.Slow()), s.k)
	}
}

// heardSince reports whether the link has worked in the later half of a silence, when
// packets that were on their way before a dropout can no longer explain it.
func (c *crew) heardSince(silent, now time.Time) bool {
	return c.set.Link.Heard.After(silent.Add(now.Sub(silent) / 2))
}
