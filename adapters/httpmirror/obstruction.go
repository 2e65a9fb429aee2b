package httpmirror

import (
	"slices"
	"time"
)

// Redirects put answers in an order that their callers cannot know. An obstruction is an answer that nobody awaits
// yet, in front of one that somebody does, perhaps the same caller. A small one is read into memory.
// A large one is asked for again, behind the others, at the price of the connection.
const (
	aheadLimit = 512 << 10
	aheadStep  = 32 << 10
	// Its caller may only be a moment late.
	obstructionGrace = 250 * time.Millisecond
)

func isAwaited(x *exchange) bool { return x.awaited && !x.over }

func (l *line) isObstructed() bool {
	if l.conn == nil {
		return false
	}
	x := l.conn.first()
	return x != nil && x.body != nil && !x.awaited && !x.over &&
		(slices.ContainsFunc(l.conn.sent, isAwaited) || slices.ContainsFunc(l.waiting, isAwaited))
}

func (l *line) reportObstruction() {
	if l.isObstructed() {
		select {
		case l.conn.nudge <- struct{}{}:
		default:
		}
	}
}

func (c *conn) clearObstruction(b *body) {
	for c.isObstructed() {
		switch held, more := b.readAhead(); {
		case !more:
			return
		case held >= aheadLimit:
			time.Sleep(obstructionGrace)
			c.postponeObstruction()
			return
		}
	}
}

func (c *conn) isObstructed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.line.conn == c && c.line.isObstructed()
}

func (b *body) readAhead() (held int, more bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	step := int64(aheadStep)
	if b.left > 0 {
		step = min(step, b.left)
	}
	b.ahead.Grow(int(step))
	room := b.ahead.AvailableBuffer()[:step]
	n, err := b.readSocket(room)
	b.ahead.Write(room[:n])
	return b.ahead.Len(), err == nil
}

func (c *conn) postponeObstruction() {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.line
	if l.conn != c || !l.isObstructed() {
		return
	}
	<-c.first().result
	c.first().body = nil
	l.disconnect()
	awaited := slices.DeleteFunc(slices.Clone(l.waiting), func(x *exchange) bool { return !isAwaited(x) })
	l.waiting = slices.Concat(awaited, slices.DeleteFunc(l.waiting, isAwaited))
	l.advance()
}
