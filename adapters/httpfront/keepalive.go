package httpfront

import (
	"io"
	"net/http"
	"strings"
	"time"
)

// apt gives up after 30 s of silence and does not understand 1xx, but header lines keep it waiting.
const (
	silenceLimit  = 20 * time.Second
	trickleEvery  = 10 * time.Second
	committedLine = "HTTP/1.1 200 OK\r\n"
	trickleLine   = "X-Aptriever-Waiting: 1\r\n"
)

// keepAlive trickles a head to a client that would time out. Nothing else may write until stop has returned.
func (c *conn) keepAlive(t *turn) (stop func()) {
	if !t.needsTrickle() {
		return func() {}
	}
	answered, stopped := make(chan struct{}), make(chan struct{})
	start := time.AfterFunc(silenceLimit, func() {
		defer close(stopped)
		t.committed = true
		c.trickle(answered)
	})
	return func() {
		if !start.Stop() {
			close(answered)
			<-stopped
		}
	}
}

func (r *request) needsTrickle() bool {
	agent := r.field("User-Agent")
	return r.Method == http.MethodGet && (strings.Contains(agent, "APT-HTTP") || strings.HasPrefix(agent, "aptriever/"))
}

func (c *conn) trickle(answered <-chan struct{}) {
	for line := committedLine; ; line = trickleLine {
		if _, err := io.WriteString(c.stream, line); err != nil {
			c.stopWaiting()
			return
		}
		select {
		case <-answered:
			return
		case <-time.After(trickleEvery):
		}
	}
}
