package httpfront

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"time"
)

// runTunnel copies both ways until both have ended, or one has failed.
func (c *conn) runTunnel(t *turn, far net.Conn) error {
	c.unwatch()
	t.status, t.last = http.StatusOK, true
	closeBoth := func() { c.close(); _ = far.Close() }
	defer context.AfterFunc(c.server.serving, closeBoth)()
	_ = c.socket.SetReadDeadline(time.Time{})
	c.out.borrow()
	c.out.buffer.WriteString("HTTP/1.1 200 OK\r\n\r\n")

	uploaded := make(chan error)
	go func() {
		_, err := io.Copy(far, io.MultiReader(bytes.NewReader(c.in.unread()), c.stream))
		uploaded <- passOnEnd(far, err, closeBoth)
	}()
	err := passOnEnd(c.stream, c.out.relayAll(t, c.stream, far), closeBoth)
	_ = c.socket.SetReadDeadline(time.Now().Add(idleLimit))
	return cmp.Or(err, <-uploaded)
}

// passOnEnd tells the receiver that one direction has ended.
func passOnEnd(receiver net.Conn, err error, closeBoth func()) error {
	if err != nil {
		closeBoth()
	} else if closeWrite(receiver) != nil {
		_ = receiver.Close()
	}
	return err
}
