package schedule

import (
	"slices"

	"aptriever/domain/span"
)

const (
	// passLimit bounds the files that a seat passes over in one queue because it may not serve them.
	passLimit = 64
	// smallTurn is how many chunks' worth of small files go for each chunk of a later one, as a client reads them first.
	smallTurn = 3
)

// An offer is a seat that is up or about to be, and when it could deliver its next chunk.
type offer struct {
	*seat
	outlook
	next float64
	done bool // it takes no more in this plan
}

func (s *Scheduler) offer(c *crew, st *seat) offer {
	st.line.share = c.set.Link.Capacity / float64(len(c.seats))
	if len(st.line.pipeline) == 0 {
		st.line.pace.cool(s.now, st.line.rtt())
	}
	o := offer{seat: st, outlook: st.line.outlook(s.now, c.typical)}
	o.next = o.due(float64(min(st.line.chunk(s.k), max(c.open, 1))))
	return o
}

// offers gives those of the seats that are up.
func (s *Scheduler) offers(c *crew) []offer {
	return s.appendOffers(make([]offer, 0, len(c.seats)), c, s.upNow)
}

func (s *Scheduler) appendOffers(offers []offer, c *crew, counts func(*seat) bool) []offer {
	for _, st := range c.seats {
		if counts(st) {
			offers = append(offers, s.offer(c, st))
		}
	}
	return offers
}

func (s *Scheduler) upNow(st *seat) bool {
	return st.line.up(s.now) && !s.now.Before(st.endpoint.RestUntil)
}

// upSoon reports whether a seat is being dialled and was heard a moment ago. Its connection is likely kept, and so
// up at once: a far seat that happens to be up already must leave the first bytes to it.
func (s *Scheduler) upSoon(st *seat) bool {
	d := st.line.dial
	return d != nil && s.now.Sub(d.began) < st.line.rtt() && s.now.Sub(st.endpoint.Heard) < keptFor
}

// assign tops up the pipelines. The seat that would deliver soonest chooses first.
func (s *Scheduler) assign(c *crew) {
	hasRoom := func(st *seat) bool { return st.line.hasRoom(s.now, s.k) }
	if c.open == 0 || !slices.ContainsFunc(c.seats, hasRoom) {
		return
	}
	offers := s.appendOffers(s.offers(c), c, s.upSoon)
	for c.open > 0 && s.mayAsk() {
		var best *offer
		for i := range offers {
			if o := &offers[i]; !o.done && hasRoom(o.seat) && (best == nil || o.next < best.next) {
				best = o
			}
		}
		if best == nil {
			return
		}
		if s.take(c, best, offers) {
			*best = s.offer(c, best.seat)
		} else {
			best.done = true
		}
	}
}

// lead is how many bytes the other seats can deliver before this one delivers its next chunk. The seat
// takes its chunk that far ahead, so that bytes arrive in the order that clients read them. Near the
// end nothing is that far ahead, so slow seats stop first and all finish together.
func (s *Scheduler) lead(o *offer, offers []offer) int64 {
	var bytes float64
	for i := range offers {
		other := &offers[i]
		if by := o.next * (1 - s.k.Tolerance); other.next < by && !other.done && !other.endpoint.WholeFiles() {
			bytes += other.spare(by)
		}
	}
	return int64(bytes)
}

// take gives a seat its next chunk, from the client whose turn it is. Prefetch gets a turn only when no client has use for it.
func (s *Scheduler) take(c *crew, o *offer, offers []offer) bool {
	const mostQueues = 8
	lead := s.lead(o, offers) / int64(len(c.clients))
	var prefetch *queue
	for _, q := range c.queues[:min(len(c.queues), mostQueues)] {
		if q.client == Prefetch {
			prefetch = q
		} else if s.takeFrom(c, q, o, lead) {
			return true
		}
	}
	if len(c.queues) > mostQueues {
		c.served(c.queues[0]) // lets the next plan look at others
	}
	return prefetch != nil && s.linkHasRoomFor(c, o) && s.takeFrom(c, prefetch, o, lead)
}

// linkHasRoomFor keeps prefetch from delaying a client: it waits while any of a client's bytes are open,
// and asks for little more than one round trip's worth, which is what a client that comes will wait behind.
func (s *Scheduler) linkHasRoomFor(c *crew, o *offer) bool {
	return len(c.queues) == 1 && 3*o.line.backlog < o.line.window(s.k)
}

func (s *Scheduler) takeFrom(c *crew, q *queue, o *offer, lead int64) bool {
	// A server that is behind with small answers can still take a large one, and send that meanwhile.
	if o.pauses > s.k.Slack.Seconds() && q.entries[0].file.open.Len() < s.k.MinChunk {
		return false
	}
	passed := 0
	for i, e := range q.entries {
		f := e.file
		// A file that some have failed cannot count on the faster seats.
		troubled := len(f.attempts)+len(f.resorts)+len(f.inquiry.suspects) > 0 || o.reason == forOneFile
		if open := f.open.Len(); lead >= open && (!troubled || s.betterSeat(c, f, o)) {
			if lead -= open; lead > c.open && i >= passLimit {
				return false
			}
			continue
		}
		if bytes := s.cut(f, o, lead); !bytes.Empty() {
			s.send(o.seat, f, bytes, o.due(float64(bytes.Len())))
			if q.taken += bytes.Len(); q.later || len(c.clients) > 1 || q.taken >= smallTurn*o.line.chunk(s.k) {
				c.served(q)
			}
			return true
		}
		if lead, passed = 0, passed+1; passed == passLimit {
			break
		}
	}
	return false
}

// betterSeat reports whether another seat that may serve f would deliver sooner.
func (s *Scheduler) betterSeat(c *crew, f *file, o *offer) bool {
	return slices.ContainsFunc(c.seats, func(st *seat) bool {
		return st != o.seat && s.takesRanges(st, f) && s.offer(c, st).next < o.next
	})
}

func (s *Scheduler) takesRanges(st *seat, f *file) bool {
	return st.line.up(s.now) && !st.endpoint.WholeFiles() && s.mayServe(st.endpoint, f)
}

// cut gives the bytes of f that a seat is to ask for, lead bytes into the open ones. It is empty if there are none.
func (s *Scheduler) cut(f *file, o *offer, lead int64) span.Span {
	switch {
	case !s.mayServe(o.endpoint, f):
		return span.Span{}
	case o.endpoint.WholeFiles() || f.inquiry.alone:
		return s.cutWhole(f, o)
	}
	chunk := o.line.chunk(s.k)
	if s.ration.gap > 0 {
		chunk = s.k.MaxChunk
	}
	for _, open := range f.open {
		if lead >= open.Len() {
			lead -= open.Len()
			continue
		}
		// No sliver is left on either side: each would cost a request.
		if lead >= s.k.MinChunk && open.Len()-lead >= s.k.MinChunk {
			open.From += lead
		}
		if open.Len() > chunk+s.k.MinChunk/2 {
			open.To = open.From + chunk
		}
		return open
	}
	return span.Span{From: f.open[0].From, To: min(f.open[0].To, f.open[0].From+chunk)}
}

// cutWhole serves a seat that gains nothing from chunks. Beside seats that take ranges, it gets a large
// file only if it is a good part of the crew; they then meet it in the middle.
func (s *Scheduler) cutWhole(f *file, o *offer) span.Span {
	if f.inquiry.alone && len(o.line.pipeline) > 0 {
		return span.Span{}
	}
	if !f.inquiry.alone && slices.ContainsFunc(f.crew.seats, func(st *seat) bool { return s.takesRanges(st, f) }) {
		if f.untouched() && (f.size <= o.line.window(s.k) || 4*o.ceiling >= f.crew.capacity()) {
			return f.whole()
		}
		return span.Span{}
	}
	switch {
	case !o.endpoint.IgnoresRanges && !f.inquiry.alone:
		return f.open[0]
	case len(f.transfers) == 0:
		return f.whole()
	}
	return span.Span{}
}

// capacity is what all the seats are expected to deliver together.
func (c *crew) capacity() (rate float64) {
	for _, st := range c.seats {
		if st.endpoint.Rate > 0 {
			rate += st.endpoint.Rate
		} else {
			rate += c.typical
		}
	}
	return rate
}
