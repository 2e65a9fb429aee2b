package httpfront

import (
	"context"
	"time"
)

// promptTime is how long a file may take before it is worth a watcher. Most fit in the socket's buffer at once.
const promptTime = 2 * time.Millisecond

// A watcher reads while the connection's goroutine is busy with an answer.
type watcher struct {
	start   *time.Timer
	stopped chan struct{}
	on      bool
}

// watch starts the watcher after a delay, unless it is on.
func (c *conn) watch(delay time.Duration) {
	w := &c.watcher
	if w.on {
		return
	}
	w.on = true
	_ = c.socket.SetReadDeadline(time.Time{})
	if w.start == nil {
		w.stopped = make(chan struct{}, 1)
		w.start = time.AfterFunc(delay, c.readAhead)
	} else {
		w.start.Reset(delay)
	}
}

func (c *conn) readAhead() {
	for !c.tunnel {
		if c.lastRead {
			c.in.discard()
		}
		if c.in.isFull() || c.in.fill(c.stream) != nil {
			break
		}
		c.announce()
	}
	if c.in.ended {
		c.stopWaiting()
	}
	c.watcher.stopped <- struct{}{}
}

func (c *conn) unwatch() {
	w := &c.watcher
	if w.on && !w.start.Stop() {
		_ = c.socket.SetReadDeadline(time.Unix(1, 0))
		<-w.stopped
	}
	w.on = false
	// A client that has only finished sending still gets the answers that need no wait.
	if c.waiting.Err() != nil {
		c.waiting, c.stopWaiting = context.WithCancel(c.server.serving)
	}
}
