package schedule

import (
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/span"
)

// usualThink bounds the first guess at a server's pause, as a lone answer may be late for other reasons.
const usualThink = 5 * time.Millisecond

// A transfer is one request: for a range of a file, or for an errand.
type transfer struct {
	id       TransferID
	crew     *crew
	line     *line // nil once it has left the pipeline
	endpoint *pool.Endpoint
	file     *file
	errand   *errand

	bytes span.Span
	at    int64 // the next byte to come
	kept  int64
	alone bool

	sent     time.Time
	first    bool // it went into an empty pipeline
	answered bool
	promised time.Time // when it was expected to end
	expected float64   // seconds until it ends, as of the last tick
	rescues  time.Time // of a duplicate: when the original was expected to end
	stake    float64   // and the bytes that it was expected to waste
}

func (t *transfer) remaining() span.Span { return span.Span{From: t.at, To: t.bytes.To} }

// useless reports whether all that t has yet to bring is there already, or not wanted.
func (t *transfer) useless() bool {
	return t.file != nil && (t.file.finished || len(t.file.have.Missing(t.remaining())) == 0)
}

func (s *Scheduler) start(t *transfer, l *line) {
	t.id, t.line, t.sent, t.at = TransferID(s.number()), l, s.now, t.bytes.From
	s.transfers[t.id] = t
	s.asked()
	t.crew.set.Link.Reached(l.rtt())
	l.users++
	l.push(s.now, t)
	s.list(l)
}

// send asks a seat for bytes of a file.
func (s *Scheduler) send(st *seat, f *file, bytes span.Span, due float64) *transfer {
	t := &transfer{crew: f.crew, endpoint: st.endpoint, file: f, bytes: bytes, alone: f.inquiry.alone}
	t.promised = s.now.Add(seconds(due))
	s.start(t, st.line)
	f.transfers = append(f.transfers, t)
	f.claim(bytes)
	f.report.share(st.endpoint, st.reason)
	s.do(Send{Transfer: t.id, Endpoint: st.endpoint, Slot: st.line.slot, File: f.id, Range: bytes, Alone: t.alone, Proven: st.endpoint.Proven})
	return t
}

func (e Answered) apply(s *Scheduler) {
	t := s.transfers[e.Transfer]
	if t.line == nil {
		return
	}
	l := t.line
	t.answered = true
	t.crew.set.Link.Heard = s.now
	if !t.first && t.sent.Add(l.latency()).Before(l.heard) {
		l.paused(s.now.Sub(l.heard))
	}
	l.alive(s.now)
	if t.first {
		ttfb := s.now.Sub(t.sent)
		t.endpoint.Timed(ttfb)
		// A server may think long over one file, so the delay follows a rise only slowly.
		l.delay = min(ttfb, l.latency()*2)
		if l.think == 0 {
			l.think = min(l.latency()-l.rtt(), usualThink)
		}
	}
	if e.Closing {
		l.destination.Serial = true
	}
}

func (e Received) apply(s *Scheduler) {
	t := s.transfers[e.Transfer]
	if l := t.line; l != nil {
		l.backlog -= min(e.Bytes, t.remaining().Len())
		l.alive(s.now)
		l.pace.received(s.now, e.Bytes, l.rtt())
		l.sample(s.now, t.crew.tuner.full, s.k)
		t.crew.heard(s.now, e.Bytes, l)
	}
	t.at += e.Bytes
	t.endpoint.Received += e.Bytes
	if t.file != nil {
		s.store(t, e)
	}
}

// store counts bytes that were written. A cancelled transfer's last ones count too: they are in the file.
func (s *Scheduler) store(t *transfer, e Received) {
	f := t.file
	t.kept += e.Kept.Len()
	t.crew.wasted += e.Bytes - e.Kept.Len()
	if f.finished {
		return
	}
	f.report.received(t.endpoint, e.Bytes)
	for _, kept := range e.Kept {
		f.keep(kept, t.endpoint)
	}
	// Bytes passed over because they were had may have been discarded since.
	if t.line == nil || t.kept < t.at-t.bytes.From {
		f.reopen()
	}
	s.checkIfComplete(f)
}

func (e Ended) apply(s *Scheduler) {
	t := s.transfers[e.Transfer]
	delete(s.transfers, t.id)
	if t.errand != nil {
		s.endErrand(t.errand)
	}
	l := t.line
	if l == nil {
		return
	}
	s.detach(t, e.Failure)
	if e.Failure.Failed() {
		s.failed(t, l, e.Failure)
		return
	}
	l.stalls = 0
	l.destination.Succeeded()
	if t.file != nil {
		t.endpoint.Delivered(t.file.arch)
	}
}

// detach takes a transfer off its line, and reopens what it did not bring.
func (s *Scheduler) detach(t *transfer, outcome pool.Failure) {
	t.line.pull(t)
	s.release(t.line)
	t.line = nil
	if f := t.file; f != nil && !f.finished {
		f.transfers = slices.DeleteFunc(f.transfers, func(other *transfer) bool { return other == t })
		f.report.ended(t, s.now, outcome)
		f.reopen()
	}
}

// hangUp takes back all that is queued on a line, in the only way there is.
func (s *Scheduler) hangUp(l *line, reason pool.Failure) {
	l.connected, l.pace = false, pace{}
	for _, t := range slices.Clone(l.pipeline) {
		s.detach(t, reason)
		s.do(Cancel{t.id, reason})
		reason = pool.Failf(pool.Withdrawn, "its connection was closed")
	}
}
