package sim

import (
	"slices"
	"time"

	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/tests/benchmark/scenario"
)

const (
	headSize   = 250
	portalSize = 51
	stallAfter = 32 << 10
	cutAfter   = 100 << 10
)

// A server is what a mirror remembers.
type server struct {
	requests int
	open     int // connections
	most     int
	lastDue  time.Duration
}

// A request is one GET, and whoever hears of its answer.
type request struct {
	file      int // -1 for what is no package
	size      int64
	bytes     span.Span // empty: all
	unchanged bool      // its validator holds

	answered func(answer)
	received func(bytes int64)
	ended    func(whole bool)

	answer answer
	at     int64 // of its head and body, what has been delivered
	over   bool
}

// An answer is a mirror's response.
type answer struct {
	schedule.Head
	status  int
	sent    int64 // of the body; less than its Length if the mirror stalls or cuts
	wrong   bool
	closing bool
	ready   bool
}

// answer is what a mirror with its fault makes of a request.
func (n *network) answer(mirror int, r *request) answer {
	fault, s := n.world.Mirrors[mirror].Fault, &n.servers[mirror]
	s.requests++
	a := answer{status: 200, Length: r.size, Total: r.size, closing: fault == scenario.OneShot, ready: true}
	switch isPackage := r.file >= 0; {
	case fault == scenario.Portal || fault == scenario.Lure:
		a.Length, a.Total, a.wrong = portalSize, portalSize, true
	case fault == scenario.Busy && s.requests%2 == 0:
		a.status, a.Length = 503, 0
	case isPackage && (fault == scenario.Gaps && r.file%3 == 0 || fault == scenario.Foreign):
		a.status, a.Length = 404, 0
	case r.unchanged:
		a.status, a.Length = 304, 0
	case !r.bytes.Empty() && fault != scenario.NoRanges:
		a.status, a.Ranged, a.Offset, a.Length = 206, true, r.bytes.From, r.bytes.Len()
	}
	a.sent, a.wrong = a.Length, a.wrong || fault == scenario.Corrupt
	if limit, breaks := map[scenario.Fault]int64{scenario.Stall: stallAfter, scenario.Cut: cutAfter}[fault]; breaks && r.file >= 0 {
		a.sent = min(a.sent, limit)
	}
	return a
}

// A line is a kept, pipelined connection, as the mirror adapter keeps one: it connects
// when there is need, and sends again what a broken connection left unanswered.
type line struct {
	*network
	mirror, provider int

	tcp      *tcp
	rtt      time.Duration // 0: not connected
	dialing  []func(time.Duration)
	queue    []*request
	asked    int   // of the queue, on this connection
	consumed int64 // of the stream
	thinking time.Duration
	stuck    bool // the mirror writes no more on this connection
}

func (l *line) dial(connected func(time.Duration)) {
	if l.rtt > 0 {
		l.after(0, func() { connected(l.rtt) })
		return
	}
	l.dialing = append(l.dialing, connected)
	l.advance()
}

func (l *line) send(r *request) {
	l.queue = append(l.queue, r)
	l.advance()
}

func (l *line) advance() {
	switch {
	case l.tcp == nil && len(l.queue)+len(l.dialing) > 0:
		l.connect()
	case l.rtt > 0:
		for ; l.asked < len(l.queue); l.asked++ {
			l.ask(l.queue[l.asked])
		}
	}
}

func (l *line) connect() {
	s := &l.servers[l.mirror]
	s.open++
	s.most = max(s.most, s.open)
	c := l.newTCP(l.mirror, l.provider, l.read)
	l.tcp = c
	c.connect(func(rtt time.Duration) {
		if l.tcp != c {
			return
		}
		dialing := l.dialing
		l.rtt, l.dialing = rtt, nil
		l.advance()
		for _, connected := range dialing {
			connected(rtt)
		}
	})
}

func (l *line) ask(r *request) {
	c := l.tcp
	c.up(func() {
		if c.closed {
			return
		}
		l.thinking = max(l.thinking, l.now) + scenario.Milliseconds(l.world.Mirrors[l.mirror].Think)
		l.at(l.thinking, func() {
			if !c.closed && !l.stuck {
				r.answer = l.answer(l.mirror, r)
				l.stuck = r.answer.closing || r.answer.sent < r.answer.Length
				c.write(headSize + r.answer.sent)
			}
		})
	})
}

// read hands the stream to the requests. Any of them may close the connection.
func (l *line) read(upTo int64) {
	for c := l.tcp; l.tcp == c && l.consumed < upTo; {
		r := l.queue[0]
		from, end := r.at, headSize+r.answer.sent
		r.at = min(end, r.at+upTo-l.consumed)
		l.consumed += r.at - from
		if from < headSize && r.at >= headSize && !r.over {
			r.answered(r.answer)
		}
		if n := r.at - max(from, headSize); n > 0 && l.tcp == c && !r.over {
			r.received(n)
		}
		if l.tcp == c && r.at == end {
			l.complete(r)
		}
	}
}

func (l *line) complete(r *request) {
	whole := r.answer.sent == r.answer.Length
	if !whole && l.world.Mirrors[l.mirror].Fault == scenario.Stall {
		return
	}
	l.queue, l.asked = slices.Delete(l.queue, 0, 1), l.asked-1
	if !whole || r.answer.closing {
		l.close()
	}
	if !r.over {
		r.over = true
		r.ended(whole)
	}
}

// withdraw takes a request back, with no further word of it. That costs the connection, unless little of it is left.
func (l *line) withdraw(r *request) {
	const drained = 64 << 10
	i := slices.Index(l.queue, r)
	if r.over = true; i < 0 || i == 0 && r.at >= headSize && r.answer.sent == r.answer.Length && r.answer.Length <= drained {
		return
	}
	l.queue = slices.Delete(l.queue, i, i+1)
	if i < l.asked || len(l.queue)+len(l.dialing) == 0 {
		l.close()
	}
}

func (l *line) stopDialing() {
	if l.dialing = nil; l.rtt == 0 && len(l.queue) == 0 {
		l.close()
	}
}

func (l *line) close() {
	if l.tcp == nil {
		return
	}
	l.servers[l.mirror].open--
	l.tcp.closed = true
	l.tcp, l.rtt, l.asked, l.consumed, l.thinking, l.stuck = nil, 0, 0, 0, 0, false
	l.queue = slices.DeleteFunc(l.queue, func(r *request) bool { return r.over })
	for _, r := range l.queue {
		r.at, r.answer = 0, answer{}
	}
	l.after(0, l.advance)
}
