package httpmirror

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"
)

// An unwanted body is read and thrown away if that is cheaper than a new connection.
const (
	drainLimit = 64 << 10
	drainTime  = 2 * time.Second
)

var (
	errNoAnswer = errors.New("the connection ended without an answer")
	errGivenUp  = errors.New("the connection was given up")
	errUnread   = errors.New("the body was closed")
)

// readAnswers is the connection's goroutine.
func (c *conn) readAnswers() {
	var err error
	for err == nil {
		err = c.readAnswer()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.line.conn != c {
		return
	}
	if x := c.first(); x != nil && !x.over && !c.isDropped() && !errors.Is(err, errGivenUp) {
		c.blame(err)
	}
	c.line.disconnect()
	c.line.advance()
}

// blame fails the first exchange, unless the break says more about the connection than about the request.
// One that is spared leads a fresh connection next, so it is not spared for the same reason twice.
func (c *conn) blame(err error) {
	silent := errors.Is(err, errNoAnswer)
	if c.crowded && (silent && c.answers <= 1 || errors.Is(err, syscall.ECONNRESET) && c.answers == 0) {
		c.line.closing = true
	} else if reused := c.rested || c.answers > 0; !silent || !reused {
		c.first().fail(err)
	}
}

func (c *conn) readAnswer() error {
	if _, err := c.in.Peek(1); err != nil {
		return fmt.Errorf("%w: %w", errNoAnswer, classify(err))
	}
	head, err := c.in.readHead(c.nextMethod())
	if err != nil {
		return err
	}
	x, err := c.owner(head)
	if err != nil {
		return err
	}
	if isRedirect(head) {
		return c.redirect(x, head)
	}
	if err := c.deliver(x, head); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.next()
}

// nextMethod gives that of the request whose answer comes next.
func (c *conn) nextMethod() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if x := c.first(); x != nil {
		return x.method()
	}
	return http.MethodGet
}

// owner gives the exchange that head answers, and notes what head says about the connection.
func (c *conn) owner(head *http.Response) (*exchange, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.first() == nil || c.isDropped() {
		c.ending = true
		return nil, errGivenUp
	}
	if head.StatusCode == http.StatusRequestTimeout && (c.rested || c.answers > 0) {
		return nil, errNoAnswer // some servers say this as they close an idle connection
	}
	if head.Close || !head.ProtoAtLeast(1, 1) {
		c.ending = true
		c.line.closing = c.line.closing || c.answers == 0
	}
	return c.first(), nil
}

// redirect follows at once, without an Await, so that the target's pipeline fills.
func (c *conn) redirect(x *exchange, head *http.Response) error {
	drained := c.drain(head.Body, bodyLength(head))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ending = c.ending || drained != nil
	err := c.next()
	if !x.over {
		c.line.upstream.follow(x, head.Header.Get("Location"), c.addr)
	}
	return err
}

// deliver hands an answer to its exchange, and returns when the socket is at the next one.
func (c *conn) deliver(x *exchange, head *http.Response) error {
	b := &body{conn: c, release: x.release, source: head.Body, left: bodyLength(head)}
	if !c.offer(x, head, b) {
		return c.drain(head.Body, bodyLength(head))
	}
	if bodyLength(head) == 0 {
		return nil
	}
	err := c.lend(b)
	if errors.Is(err, errUnread) {
		return c.drain(head.Body, b.left)
	}
	return err
}

func (c *conn) offer(x *exchange, head *http.Response, b *body) bool {
	response, err := responseOf(head, b)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		x.fail(err)
	}
	if x.over {
		return false
	}
	if bodyLength(head) == 0 {
		b.ended = io.EOF
	}
	if response.Closing = c.line.closing; x.redirects > 0 {
		response.Moved, _, _ = strings.Cut(x.target, "?")
	}
	x.body = b
	x.result <- result{response: response}
	c.line.reportObstruction()
	return true
}

func (c *conn) lend(b *body) error {
	for {
		select {
		case err := <-c.returned:
			return err
		case <-c.dropped:
			return errGivenUp
		case <-c.nudge:
			c.clearObstruction(b)
		}
	}
}

// drain skips the rest of a body. A negative length is unknown.
func (c *conn) drain(rest io.Reader, length int64) error {
	defer func() { _ = c.SetReadDeadline(time.Time{}) }()
	if rest == http.NoBody {
		return nil
	}
	if length > drainLimit || c.isEnding() {
		return errGivenUp
	}
	_ = c.SetReadDeadline(time.Now().Add(drainTime))
	if _, err := io.CopyN(io.Discard, rest, drainLimit+1); !errors.Is(err, io.EOF) {
		return errGivenUp
	}
	return nil
}

func (c *conn) isEnding() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ending
}

// next takes the answered exchange out of the pipeline.
func (c *conn) next() error {
	if c.line.conn != c {
		return errGivenUp
	}
	shift(&c.sent)
	c.answers++
	// Bytes that nobody asked for would pass for the answer to the next request.
	if c.ending || len(c.sent) == 0 && c.in.Buffered() > 0 {
		c.drop()
		return errGivenUp
	}
	if x := c.first(); x != nil && x.over {
		_ = c.SetReadDeadline(time.Now().Add(drainTime)) // nobody is left to give up on it
	}
	c.line.advance()
	return nil
}
