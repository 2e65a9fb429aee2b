package httpmirror

import (
	"bytes"
	"sync"
)

// A conn is a line's connection and its pipeline.
type conn struct {
	*socket
	line     *line
	mu       *sync.Mutex // the upstream's
	envelope envelope
	in       *reader
	dropped  chan struct{} // closed with the socket
	returned chan error    // a body gives the socket back: nil if it was read to its end
	nudge    chan struct{} // the first answer may be an obstruction

	// Guarded by mu.
	sent    []*exchange // in the pipeline
	out     bytes.Buffer
	writing bool
	answers int  // finished so far
	rested  bool // it was dialled ahead of its first request
	crowded bool // several requests went out before the first answer began
	ending  bool // no more requests may go out
}

func newConn(l *line, s *socket) *conn {
	return &conn{
		socket:   s,
		line:     l,
		mu:       &l.upstream.mu,
		envelope: l.upstream.options.envelope(l.route.origin, s),
		in:       newReader(s),
		dropped:  make(chan struct{}),
		returned: make(chan error, 1),
		nudge:    make(chan struct{}, 1),
	}
}

// settles finishes an exchange that needs no request: one that may not go to this address, or a mere dial.
func (c *conn) settles(x *exchange) bool {
	if err := checkReach(x.reach, c.addr); err != nil {
		x.fail(err)
	} else if x.dialOnly {
		x.finish(result{roundTrip: c.roundTrip})
	}
	return x.over
}

func (c *conn) first() *exchange {
	if len(c.sent) == 0 {
		return nil
	}
	return c.sent[0]
}

func (c *conn) takes(x *exchange) bool {
	if c.ending {
		return false
	}
	return len(c.sent) == 0 || !c.line.closing && !x.alone && !c.first().alone
}

// send leaves the writing to a goroutine. What is sent while that one starts or writes shares its next write.
func (c *conn) send(x *exchange) {
	c.sent = append(c.sent, x)
	c.crowded = c.crowded || c.answers == 0 && len(c.sent) > 1 && c.first().body == nil
	c.envelope.write(&c.out, &x.request)
	if !c.writing {
		c.writing = true
		c.line.upstream.goroutines.Go(c.writeRequests)
	}
}

// writeRequests leaves errors for the reader to find, after the answers that have arrived.
func (c *conn) writeRequests() {
	for batch := c.nextBatch(); len(batch) > 0; batch = c.nextBatch() {
		_, _ = c.Write(batch)
	}
}

func (c *conn) nextBatch() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	batch := c.out.Bytes()
	c.out, c.writing = bytes.Buffer{}, len(batch) > 0
	return batch
}

// drop closes the socket. The connection's goroutine then moves the pipeline to a new one.
func (c *conn) drop() {
	if !c.isDropped() {
		c.ending = true
		close(c.dropped)
		c.close()
	}
}

func (c *conn) isDropped() bool {
	select {
	case <-c.dropped:
		return true
	default:
		return false
	}
}
