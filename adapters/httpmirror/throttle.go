package httpmirror

import (
	"context"
	"errors"
	"net"

	"golang.org/x/time/rate"
)

// A read takes about 10 ms of the cap, so that a hundred connections each get a turn every second.
const (
	piecesPerSecond = 100
	smallestPiece   = 256
	piecesPerBurst  = 4 // makes up for timers that wake late
)

func limitersFor(maxRate int64) []*rate.Limiter {
	if maxRate <= 0 {
		return nil
	}
	piece := max(smallestPiece, maxRate/piecesPerSecond)
	return []*rate.Limiter{rate.NewLimiter(rate.Limit(maxRate), int(piece*piecesPerBurst))}
}

// A throttled connection pays for each read after it, so that a silent one holds up no other.
type throttled struct {
	net.Conn
	limiter *rate.Limiter
	open    context.Context // ends with Close
	cancel  context.CancelFunc
}

func throttle(c net.Conn, limiters []*rate.Limiter) net.Conn {
	for _, limiter := range limiters {
		t := &throttled{Conn: c, limiter: limiter}
		t.open, t.cancel = context.WithCancel(context.Background())
		c = t
	}
	return c
}

func (t *throttled) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p[:min(len(p), t.limiter.Burst()/piecesPerBurst)])
	if n > 0 && t.limiter.WaitN(t.open, n) != nil {
		return n, net.ErrClosed
	}
	return n, err
}

func (t *throttled) Close() error {
	t.cancel()
	return t.Conn.Close()
}

func (t *throttled) CloseWrite() error {
	if c, ok := t.Conn.(interface{ CloseWrite() error }); ok {
		return c.CloseWrite()
	}
	return errors.ErrUnsupported
}
