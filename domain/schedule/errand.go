package schedule

import (
	"slices"
	"time"

	"aptriever/domain/pool"
)

const (
	// wideDepth is how many of a wide run of errands share a line before the next is used: a server pauses before each answer.
	wideDepth = 16
	// nextDoor is a round trip that further lines have next to nothing to hide of.
	nextDoor = 5 * time.Millisecond
)

// An errand is a request whose answer the scheduler does not judge: a release, a probe, an unlisted file.
// It goes through the scheduler so that it shares the destination's one connection.
type errand struct {
	ErrandWanted
	crew     *crew
	line     *line
	since    time.Time
	transfer *transfer
	waits    bool
}

// A waitlist is one crew's errands for one line, in the order of their coming. Some may have stopped waiting.
type waitlist struct {
	line    *line
	errands []*errand
}

func (w *waitlist) first() *errand {
	for len(w.errands) > 0 && (!w.errands[0].waits || w.errands[0].line != w.line) {
		w.errands[0], w.errands = nil, w.errands[1:]
	}
	if len(w.errands) == 0 {
		return nil
	}
	return w.errands[0]
}

func (w ErrandWanted) apply(s *Scheduler) {
	e := &errand{ErrandWanted: w, crew: s.crew(w.Set), since: s.now}
	s.errands[w.Errand] = e
	s.queue(e, s.slotFor(e))
}

func (s *Scheduler) queue(e *errand, slot int) {
	e.line, e.waits = s.line(e.Endpoint.Destination, slot), true
	e.line.waiting++
	c := e.crew
	if i := slices.IndexFunc(c.waitlists, func(w *waitlist) bool { return w.line == e.line }); i >= 0 {
		c.waitlists[i].errands = append(c.waitlists[i].errands, e)
	} else {
		c.waitlists = append(c.waitlists, &waitlist{e.line, []*errand{e}})
	}
}

// slotFor spares an errand the wait behind a sole origin's other answers, which may be long.
func (s *Scheduler) slotFor(e *errand) int {
	if !e.Set.Sole() && !e.Wide {
		return 0
	}
	best, least := 0, int64(-1)
	for slot := range min(s.linesFor(e), e.crew.tuner.limit) {
		l := s.lines[lineKey{e.Endpoint.Destination, slot}]
		if l == nil || l.waiting == 0 && (len(l.pipeline) == 0 || !e.Alone && l.ready(s.now) && (!e.Wide || len(l.pipeline) < wideDepth)) {
			return slot
		}
		if load := int64(l.waiting + len(l.pipeline)); least < 0 || load < least {
			best, least = slot, load
		}
	}
	return best
}

// linesFor gives how many lines an errand may choose among. A server next door that takes
// a connection for each request is a simple one, whose queue of handshakes is short.
func (s *Scheduler) linesFor(e *errand) int {
	if d := e.Endpoint.Destination; e.Wide && (!d.Serial || d.RTT > nextDoor) {
		return s.k.CrowdLines
	}
	return min(max(s.k.OriginLines, e.Crowd), s.k.CrowdLines)
}

// runErrands sends the errands whose lines are ready, and fails those whose endpoints cannot be reached.
// It looks only at the front of each waitlist, however long that is.
func (s *Scheduler) runErrands(c *crew) {
	for i := 0; i < len(c.waitlists); i++ { //nolint:intrange // a move may add one
		for e := c.waitlists[i].first(); e != nil && s.advance(e); {
			e = c.waitlists[i].first()
		}
	}
	c.waitlists = slices.DeleteFunc(c.waitlists, func(w *waitlist) bool { return w.first() == nil })
}

// advance reports whether an errand has left its waitlist.
func (s *Scheduler) advance(e *errand) bool {
	switch l := e.line; {
	case l.slot >= e.crew.tuner.limit:
		s.unqueue(e)
		s.queue(e, 0)
	case s.unreachable(e):
		s.dropErrand(e, e.Endpoint.Trouble())
	case l.ready(s.now) && (!e.Alone || len(l.pipeline) == 0) && s.mayAsk():
		s.sendErrand(e)
	default:
		s.connect(e.crew, l, e.Endpoint)
		return false
	}
	return true
}

// unreachable reports whether an errand has had its dials. Silence gets more than a refusal, as packets get lost.
func (s *Scheduler) unreachable(e *errand) bool {
	d, tries := e.Endpoint, 1
	if d.DialFailure.Cause == pool.Silent && !e.Brief {
		tries = s.k.Strikes
	}
	return d.DialFailures >= tries && !d.DialFailed.Before(e.since) || d.RestUntil.Sub(s.now) > s.k.Patience/4
}

func (s *Scheduler) sendErrand(e *errand) {
	e.transfer = &transfer{crew: e.crew, endpoint: e.Endpoint, errand: e, alone: e.Alone}
	s.start(e.transfer, e.line)
	s.unqueue(e)
	e.crew.sent++
	s.do(SendErrand{Transfer: e.transfer.id, Slot: e.line.slot, Errand: e.Errand})
}

func (s *Scheduler) unqueue(e *errand) {
	e.waits = false
	e.line.waiting--
	s.release(e.line)
}

func (s *Scheduler) dropErrand(e *errand, failure pool.Failure) {
	s.unqueue(e)
	delete(s.errands, e.Errand)
	s.do(FailErrand{e.Errand, failure})
}

func (s *Scheduler) endErrand(e *errand) {
	e.crew.sent--
	delete(s.errands, e.Errand)
}

func (w ErrandWithdrawn) apply(s *Scheduler) {
	reason := pool.Failf(pool.Withdrawn, "no longer wanted")
	switch e := s.errands[w.Errand]; {
	case e == nil:
	case e.transfer == nil:
		s.dropErrand(e, reason)
	case e.transfer.line != nil:
		s.hangUp(e.transfer.line, reason)
	}
}
