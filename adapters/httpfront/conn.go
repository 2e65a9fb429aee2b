package httpfront

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"aptriever/ports"
)

const (
	aheadLimit  = 64 // requests announced behind the one being answered
	headTime    = 30 * time.Second
	idleLimit   = 5 * time.Minute
	lingerLimit = time.Second
)

// A conn is one client's connection.
type conn struct {
	server  *server
	socket  patientConn
	stream  net.Conn // the socket, or TLS over it
	session ports.Session
	idle    atomic.Bool
	out     outbox
	watcher watcher

	// waiting is for Await, and ends when the watcher sees the client leave.
	waiting     context.Context
	stopWaiting context.CancelFunc

	// The watcher has these while it runs.
	in       inbox
	queue    []*turn
	queued   int  // bytes in the queue's heads, which take many times that once they are parsed
	lastRead bool // no request follows those in the queue
	tunnel   bool // what follows is not ours to read
}

// A turn is a request and its reply.
type turn struct {
	request
	reply     ports.Reply
	committed bool // "200 OK" has gone out ahead of the answer
	status    int
	cause     string // of an error, as it follows the reason phrase
	sent      int64
}

func newConn(s *server, socket net.Conn) *conn {
	c := &conn{server: s, socket: patientConn{socket}}
	c.stream = c.socket
	if s.tls != nil {
		c.stream = tls.Server(c.socket, s.tls)
	}
	c.out.to = c.stream
	c.waiting, c.stopWaiting = context.WithCancel(s.serving)
	return c
}

func (c *conn) serve() {
	defer context.AfterFunc(c.server.accepting, c.closeIfIdle)()
	defer context.AfterFunc(c.server.serving, c.close)()
	c.session = c.server.handler.Connect(addrPortOf(c.socket.RemoteAddr()).Addr())
	for open := true; open; {
		open = c.readRequests() && c.answerAll()
	}
	c.stopWaiting()
	for _, t := range c.queue {
		t.reply.Done(0, 0, nil)
	}
	c.session.Close()
	c.hangUp()
}

// readRequests waits for at least one request.
func (c *conn) readRequests() bool {
	if c.lastRead || !c.readWhileIdle() {
		return false
	}
	if c.announce(); len(c.queue) == 0 {
		_ = c.socket.SetReadDeadline(time.Now().Add(headTime))
	}
	for len(c.queue) == 0 && !c.in.isEmpty() {
		if c.in.fill(c.stream) != nil {
			return false
		}
		c.announce()
	}
	return true
}

func (c *conn) readWhileIdle() bool {
	if !c.in.isEmpty() {
		return true
	}
	_ = c.socket.SetReadDeadline(time.Now().Add(idleLimit))
	c.idle.Store(true)
	if c.server.accepting.Err() != nil {
		c.close()
		return false
	}
	err := c.in.fill(c.stream)
	return c.idle.Swap(false) && err == nil
}

// announce tells the session of the requests that have been read.
func (c *conn) announce() {
	for !c.lastRead && len(c.queue) < aheadLimit && c.queued < headLimit {
		r, refused := c.in.next()
		switch {
		case refused != nil:
			c.queue, c.lastRead = append(c.queue, refuse(r.Method, refused)), true
		case r.Method == "":
			return
		default:
			c.queue = append(c.queue, &turn{request: r, reply: c.session.Expect(r.Request)})
			c.queued += r.size
			c.lastRead, c.tunnel = r.last, r.isConnect()
		}
	}
}

// answerAll empties the queue, and reports whether the connection can go on.
func (c *conn) answerAll() bool {
	for len(c.queue) > 0 {
		t := c.queue[0]
		c.queue, c.queued = slices.Delete(c.queue, 0, 1), c.queued-t.size
		c.announce()
		if !c.answer(t) {
			return false
		}
		c.announce()
	}
	return c.out.flush() == nil
}

func (c *conn) closeIfIdle() {
	if c.idle.Swap(false) {
		c.close()
	}
}

func (c *conn) close() { _ = c.socket.Close() }

// hangUp lets the client close first: closing over unread requests sends a reset, which can overtake the last answer.
func (c *conn) hangUp() {
	c.stopWaiting()
	defer c.close()
	if c.in.ended || closeWrite(c.stream) != nil {
		return
	}
	_ = c.socket.SetReadDeadline(time.Now().Add(lingerLimit))
	_, _ = io.Copy(io.Discard, c.socket)
}

func closeWrite(c net.Conn) error {
	if half, ok := c.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
