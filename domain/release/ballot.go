package release

import (
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
)

// PeekSize is how much of a release a peek reads: enough to hold its date, also behind an Alpine index's signature.
const PeekSize = 1100

// An Event is something that happened to an election or a sweep.
type Event interface{ event() }

// Woke starts a machine, answers its Wake, and tells it that endpoints have appeared.
type Woke struct{}

// Moved says that bytes of an answer have come.
type Moved struct{ Ask int }

// Heard ends an Ask. It has one of a Failure, Unchanged, a Head and a Body.
type Heard struct {
	Ask       int
	Failure   pool.Failure
	Unchanged bool // the validator was confirmed
	Head      []byte
	Size      int64 // of the file that Head begins
	Ranged    bool  // Head came as a range
	Body      *Body
	Validator pool.Validator
	Headers   map[string]string // that show which front end answered
}

func (Woke) event()  {}
func (Moved) event() {}
func (Heard) event() {}

// A Command is something to do for an election or a sweep.
type Command interface{ command() }

// Ask requests a release from one endpoint.
type Ask struct {
	ID        int
	Endpoint  *pool.Endpoint
	Peek      bool  // only its head
	Known     *Body // what the validator stands for
	Validator pool.Validator
}

// Decide answers the clients. With a Failure, Body is the stale release, if one may be served.
type Decide struct {
	Body    *Body
	Failure pool.Failure
}

// Wake asks for a Woke, in place of any asked for before.
type Wake struct{ At time.Time }

// Close ends the machine: what it still has asked is to be withdrawn.
type Close struct{ Reports []*event.Poll }

func (Ask) command()    {}
func (Decide) command() {}
func (Wake) command()   {}
func (Close) command()  {}

// A ballot is one Ask and its answer.
type ballot struct {
	Ask
	recheck bool
	asked   time.Time
	moved   time.Time // its last sign of life
	took    time.Duration

	done    bool
	failure pool.Failure
	claim   *Release // what it says it serves
	body    *Body    // nil if only the head was seen, and that is new
	heard   Heard
}

func newBallot(now time.Time, id int, e *pool.Endpoint, h *History, peek bool) *ballot {
	b := &ballot{ID: id, Endpoint: e, Peek: peek, asked: now, moved: now}
	memory := e.Releases[string(h.Path)]
	if known := h.Body(memory.Body); known != nil && memory.Validator != (pool.Validator{}) {
		b.Known, b.Validator = known, memory.Validator
	}
	return b
}

// count reads an answer.
func (b *ballot) count(now time.Time, heard Heard, h *History) {
	b.done, b.took, b.failure, b.heard = true, now.Sub(b.asked), heard.Failure, heard
	b.Endpoint.Probed = now
	switch {
	case heard.Failure.Failed():
	case heard.Unchanged:
		b.body, b.heard.Validator = b.Known, b.Validator
	case heard.Body != nil:
		b.body = heard.Body
	default:
		b.countHead(heard, h)
	}
	if b.body != nil {
		b.claim = b.body.Release
	}
}

func (b *ballot) countHead(heard Heard, h *History) {
	claim, err := ParseHead(heard.Head)
	if err != nil {
		b.failure = pool.Failf(pool.Wrong, "its answer is %v", err)
		return
	}
	b.claim = claim
	b.Endpoint.IgnoresRanges = !heard.Ranged && heard.Size != int64(len(heard.Head))
	if !claim.Date.IsZero() {
		b.body = h.withHead(heard.Head, heard.Size)
	}
}

// observe records the endpoint's lag and release memory. It is called again when the watermark rises.
func (b *ballot) observe(h *History) {
	if b.claim == nil || b.failure.Failed() {
		return
	}
	o := pool.Observation{At: b.asked.Add(b.took), Lag: b.lag(h)}
	body := b.body
	if body == nil && !b.claim.Date.IsZero() {
		body = h.withHead(b.heard.Head, b.heard.Size)
	}
	if body != nil {
		o.Body, o.Validator = body.Digest, b.heard.Validator
	}
	b.Endpoint.Observe(string(h.Path), o)
}

func (b *ballot) lag(h *History) time.Duration {
	if b.claim == nil || b.claim.Date.IsZero() {
		return 0
	}
	return max(0, h.Watermark.Sub(b.claim.Date))
}

func (b *ballot) report(h *History) event.Observation {
	e := b.Endpoint
	row := event.Observation{Mirror: e.Mirror.Shown(), Headers: b.heard.Headers, Lag: b.lag(h).Seconds()}
	row.Address, row.Egress = e.Addresses()
	switch {
	case !b.done:
		row.Outcome = "unanswered"
	case b.failure.Failed():
		row.Outcome = string(b.failure.Cause)
	case b.heard.Unchanged:
		row.Outcome = "unchanged"
	case b.Peek:
		row.Outcome = "peeked"
	default:
		row.Outcome = "fetched"
	}
	if b.claim != nil {
		row.Date, row.TTFB = b.claim.Date, event.MillisOf(e.TTFB)
	}
	return row
}

func newPoll(kind event.Kind, began, now time.Time, h *History, ballots []*ballot) *event.Poll {
	poll := &event.Poll{
		Kind: kind, Time: began, Path: string(h.Path), Duration: event.MillisOf(now.Sub(began)), Outcome: event.OK}
	for _, b := range ballots {
		poll.Observations = append(poll.Observations, b.report(h))
	}
	return poll
}
