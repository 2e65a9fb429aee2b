package httpmirror

import (
	"context"
	"errors"
	"slices"
	"time"

	"aptriever/domain/address"
	"aptriever/ports"
)

const (
	idleLimit = 60 * time.Second
	// briefLimit lets go of a sweep's hundreds of connections, yet leaves them for a download that follows an update.
	briefLimit = 4 * time.Second
)

// A line is a queue of exchanges, and the connection that serves it. All of it is guarded by the upstream's mutex.
type line struct {
	upstream *Upstream
	route    route
	waiting  []*exchange // not sent yet
	conn     *conn
	stopDial context.CancelFunc // set while dialling
	closing  bool               // the server closes after one answer, so it gets one request at a time
	idle     *time.Timer
	keptFor  time.Duration // once it is idle
}

func newLine(u *Upstream, r route) *line {
	l := &line{upstream: u, route: r, keptFor: idleLimit}
	l.idle = time.AfterFunc(idleLimit, l.expire)
	return l
}

func (l *line) enqueue(x *exchange) {
	if x.line, l.keptFor = l, idleLimit; x.brief {
		l.keptFor = briefLimit
	}
	if l.conn == nil || !l.conn.settles(x) {
		l.waiting = append(l.waiting, x)
	}
	l.advance()
	if x.awaited {
		l.reportObstruction()
	}
}

// advance does whatever a change in the queue or the connection calls for.
func (l *line) advance() {
	switch {
	case l.upstream.closed:
	case l.isIdle():
		l.endDial()
		l.idle.Reset(l.keptFor)
	case l.conn != nil:
		for len(l.waiting) > 0 && l.conn.takes(l.waiting[0]) {
			l.conn.send(shift(&l.waiting))
		}
	case l.stopDial == nil:
		l.dial(l.waiting[0].reach)
	}
}

func (l *line) isIdle() bool {
	return len(l.waiting) == 0 && (l.conn == nil || len(l.conn.sent) == 0)
}

// withdraw gives up the connection only if x's answer is the one being waited for.
// Further back, x stays in the pipeline, so that the answers before it are not cut.
func (l *line) withdraw(x *exchange) {
	if l.conn != nil && l.conn.first() == x {
		l.conn.drop()
	}
	l.waiting = without(l.waiting, x)
	l.advance()
}

func (l *line) dial(reach address.Reach) {
	ctx, cancel := context.WithCancel(context.Background())
	l.stopDial = cancel
	l.upstream.goroutines.Go(func() {
		s, err := l.upstream.dialer.openHTTP(ctx, l.route, reach)
		if c := l.dialled(ctx, reach, s, err); c != nil {
			c.readAnswers()
		} else if s != nil {
			s.close()
		}
	})
}

func (l *line) dialled(ctx context.Context, reach address.Reach, s *socket, err error) *conn {
	l.upstream.mu.Lock()
	defer l.upstream.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	l.endDial()
	if err != nil {
		l.upstream.forgetUpgradesTo(l.route.origin)
		l.failWaiting(reach, err)
	} else {
		l.conn = newConn(l, s)
		l.waiting = slices.DeleteFunc(l.waiting, l.conn.settles)
		l.conn.rested = len(l.waiting) == 0
	}
	l.advance()
	return l.conn
}

// failWaiting spares the exchanges that the policy may treat better than it did the one that dialled.
func (l *line) failWaiting(reach address.Reach, err error) {
	forbidden := errors.Is(err, ports.ErrForbidden)
	l.waiting = slices.DeleteFunc(l.waiting, func(x *exchange) bool {
		if !forbidden || x.reach.String() == reach.String() {
			x.fail(err)
		}
		return x.over
	})
}

func (l *line) endDial() {
	if l.stopDial != nil {
		l.stopDial()
		l.stopDial = nil
	}
}

// disconnect puts the unanswered exchanges back at the front of the queue.
func (l *line) disconnect() {
	l.conn.drop()
	unanswered := slices.DeleteFunc(l.conn.sent, func(x *exchange) bool { return x.over || x.body != nil })
	l.waiting = slices.Concat(unanswered, l.waiting)
	l.conn.sent, l.conn = nil, nil
}

func (l *line) expire() {
	l.upstream.mu.Lock()
	defer l.upstream.mu.Unlock()
	if l.isIdle() {
		l.close()
		l.upstream.forget(l)
	}
}

func (l *line) close() {
	l.idle.Stop()
	l.endDial()
	if l.conn != nil {
		l.disconnect()
	}
	for len(l.waiting) > 0 {
		shift(&l.waiting).fail(errClosed)
	}
}

func shift(queue *[]*exchange) *exchange {
	x := (*queue)[0]
	(*queue)[0] = nil
	*queue = (*queue)[1:]
	return x
}
