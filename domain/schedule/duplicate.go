package schedule

import (
	"cmp"
	"slices"
	"time"

	"aptriever/domain/span"
)

// recovery is the round trips for which a lost packet holds up all behind it. A line that is late by less will catch up at once.
const recovery = 3

// duplicate asks a second seat for bytes that are late, where that pays. One rule covers the endgame, a
// chunk that holds up a client, the race for a lone small file, and meeting a whole file in the middle:
// the end of a transfer goes to whoever would deliver it clearly sooner.
func (s *Scheduler) duplicate(c *crew) {
	if c.open > 0 {
		c.endgame = s.now
	}
	late := s.lateTransfers(c)
	if len(late) == 0 {
		return
	}
	offers, budget := s.offers(c), s.wasteBudget(c)
	for _, t := range late {
		for s.rescue(t, offers, &budget) {
		}
	}
}

// lateTransfers updates when each transfer is expected to end. It gives those worth a look, last first:
// all in the endgame, and before it those that hold up an index or are well behind their promise.
func (s *Scheduler) lateTransfers(c *crew) (late []*transfer) {
	for _, l := range s.busy {
		o, ahead := l.outlook(s.now, c.typical), int64(0)
		for _, t := range l.pipeline {
			ahead += t.remaining().Len()
			if t.crew != c || t.file == nil || t.file.finished {
				continue
			}
			// An estimate that has been wrong for a while is likely to stay so.
			t.expected = max(o.reach(float64(ahead)), s.now.Sub(t.promised).Seconds()/2)
			behind := seconds(t.expected) - t.promised.Sub(s.now)
			if c.open == 0 || s.holdsUpIndex(t) || behind > t.promised.Sub(t.sent)+s.k.Lateness {
				late = append(late, t)
			}
		}
	}
	slices.SortStableFunc(late, func(a, b *transfer) int { return cmp.Compare(b.expected, a.expected) })
	return late
}

// wasteBudget is how many more bytes may arrive twice. Each of them delays another, which is worth it only in the endgame.
func (s *Scheduler) wasteBudget(c *crew) float64 {
	budget := s.k.WasteShare*float64(c.received) - float64(c.wasted)
	switch {
	case c.open > 0:
		return 0
	case c.set.Slow():
		return budget / 2
	}
	// The longer an endgame lasts, the more of the link lies idle.
	burst := s.k.WasteBurst + s.now.Sub(c.endgame)/32
	budget += max(c.peak*burst.Seconds(), float64(s.k.MinChunk))
	for _, l := range s.busy {
		for _, t := range l.pipeline {
			if t.crew == c {
				budget -= t.stake
			}
		}
	}
	return budget
}

// rescue duplicates the last chunk that t is the soonest to bring, if a seat would clearly beat it.
func (s *Scheduler) rescue(t *transfer, offers []offer, budget *float64) bool {
	needed := t.needed()
	if needed.Empty() || t.alone || !s.mayAsk() {
		return false
	}
	expected := t.expected - float64(t.bytes.To-needed.To)/t.line.outlook(s.now, t.crew.typical).ceiling
	helper, bytes, due := s.helper(t, needed, offers)
	if helper == nil || expected < due*s.k.DuplicateGain+s.k.DuplicateMargin.Seconds() {
		return false
	}
	// The stake is what is likely to come twice: all of it from a line that moves, which cannot be stopped in time.
	stake := float64(bytes.Len())
	if s.now.Sub(t.line.heard) > recovery*t.line.latency() {
		stake *= due / expected
	}
	if stake > *budget && !s.hopeless(t, expected/due) && !s.holdsUpIndex(t) {
		return false
	}
	*budget -= stake
	copied := s.send(helper.seat, t.file, bytes, due)
	copied.expected, copied.stake, copied.rescues = due, stake, s.now.Add(seconds(expected))
	*helper = s.offer(t.crew, helper.seat)
	return true
}

// holdsUpIndex reports whether a transfer has some of the last bytes of a large index. That has an endgame of its own:
// a client catches up on a late package, but it takes long to unpack an index, and can do so while the next one comes.
// It knows an index as a file that changes under its name, so any other large file of that kind gets the same.
func (s *Scheduler) holdsUpIndex(t *transfer) bool {
	f := t.file
	return f.changes && f.size >= s.k.StreamFrom && f.size-f.have.Len() < f.size/16 && len(f.open) == 0 && t.crew.set.Roomy()
}

// hopeless reports whether a transfer that is so many times later than a copy is rescued whatever has been wasted so far.
func (s *Scheduler) hopeless(t *transfer, times float64) bool {
	const enough = 4
	overdue := s.now.Sub(t.line.pipeline[0].promised) > recovery*t.line.latency()
	return times > enough && overdue && !t.crew.set.Slow() && t.crew.linkWorks(s.now, t.line)
}

// linkWorks reports whether a line's delay is its own: others move, or have nothing left to bring.
func (c *crew) linkWorks(now time.Time, l *line) bool {
	return c.heardSince(l.heard, now) || c.open == 0 && len(c.files) <= len(l.pipeline)
}

// needed gives the last run of t's remaining bytes that are not had, and that no other transfer brings sooner.
func (t *transfer) needed() span.Span {
	needed := t.file.have.Missing(t.remaining())
	for _, other := range t.file.transfers {
		if other != t && other.expected < t.expected {
			needed.Remove(other.remaining())
		}
	}
	if len(needed) == 0 {
		return span.Span{}
	}
	return needed[len(needed)-1]
}

// helper finds the seat at another server that would deliver the end of the needed bytes soonest.
func (s *Scheduler) helper(t *transfer, needed span.Span, offers []offer) (best *offer, bytes span.Span, due float64) {
	for i := range offers {
		o, end := &offers[i], needed
		// A rescue may overfill a window a little: it is more urgent than what the window holds.
		crowded := o.line.backlog > 3*o.line.window(s.k)/2 || len(o.line.pipeline) >= s.k.MaxDepth
		if o.line.destination == t.line.destination || crowded || !o.line.ready(s.now) || o.line.waiting > 0 || !s.mayServe(o.endpoint, t.file) {
			continue
		}
		if o.endpoint.IgnoresRanges {
			end = t.file.whole()
		} else if chunk := o.line.chunk(s.k); end.Len() > chunk+s.k.MinChunk/2 {
			end.From = end.To - chunk
		}
		if d := o.due(float64(end.Len())); best == nil || d < due {
			best, bytes, due = o, end, d
		}
	}
	return best, bytes, due
}
