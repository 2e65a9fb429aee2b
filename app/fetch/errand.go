package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"aptriever/app/background"
	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/ports"
)

// An Errand is one request to one endpoint, over the connection that fills use too.
type Errand struct {
	*Source
	Endpoint *pool.Endpoint
	Path     string // escaped, perhaps with a query
	Range    span.Span
	Header   http.Header
	Checked  bool // the caller can tell if the answer belongs to another request
	Brief    bool // a probe: one failed dial ends it
	Wide     bool // one of many, which may spread over several connections
	Head     bool
	Confined bool // as in ports.Fetch
}

type errand struct {
	Errand
	sent chan struct{}

	// These are set before sent is closed.
	failure  pool.Failure
	transfer schedule.TransferID
	ctx      context.Context //nolint:containedctx // the transfer's, which the scheduler cancels
	exchange ports.Exchange
}

// Ask runs an errand, and gives an answer with the status 200, 206 or 304. The caller must close its Body.
func (e *Engine) Ask(ctx context.Context, request Errand) (*ports.Response, pool.Failure) {
	x, id := &errand{Errand: request, sent: make(chan struct{})}, schedule.ErrandID(e.serial.Add(1))
	e.Do(func(time.Time) {
		e.errands[id] = x
		e.stepLocked(schedule.ErrandWanted{
			Errand: id, Set: x.Set, Endpoint: x.Endpoint, Alone: !x.Checked, Brief: x.Brief, Wide: x.Wide, Crowd: int(e.clients.Load()),
		})
	})
	keep := context.AfterFunc(ctx, func() { e.step(schedule.ErrandWithdrawn{Errand: id}) })
	if !background.Await(e.group.Context(), x.sent) {
		return nil, errShutdown
	}
	if x.failure.Failed() {
		keep()
		return nil, x.failure
	}
	r, failure := e.await(x.ctx, x.transfer, x.exchange)
	if failure.Failed() {
		keep()
		e.end(x.transfer, failure)
		return nil, failure
	}
	body := &errandBody{engine: e, errand: x, body: r.Body, keep: keep}
	if r.Body = body; r.Status == http.StatusPartialContent && (x.Range.Empty() || r.Offset != x.Range.From) {
		failure = pool.Failf(pool.Broken, "sent a part of the file that was not asked for")
		body.end(failure)
		return nil, failure
	}
	return r, pool.Failure{}
}

func (e *Engine) sendErrand(c schedule.SendErrand) {
	x := e.errands[c.Errand]
	delete(e.errands, c.Errand)
	x.transfer = c.Transfer
	x.ctx, x.exchange = e.open(c.Transfer, ports.Fetch{
		Line: lineOf(x.Endpoint, c.Slot), Path: x.Path, Range: x.Range, Extra: x.header(x.Endpoint.Mirror, x.Header),
		Alone: !x.Checked, Brief: x.Brief, Head: x.Head, Confined: x.Confined,
	})
	close(x.sent)
}

func (e *Engine) failErrand(c schedule.FailErrand) {
	x := e.errands[c.Errand]
	delete(e.errands, c.Errand)
	x.failure = cmp.Or(c.Failure, errLeft)
	close(x.sent)
}

// An errandBody tells the scheduler how an errand goes. Its errors are pool.Failures.
type errandBody struct {
	engine *Engine
	errand *errand
	body   io.ReadCloser
	keep   func() bool
	ended  sync.Once
}

func (b *errandBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if n > 0 {
		b.engine.count(schedule.Received{Transfer: b.errand.transfer, Bytes: int64(n)})
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	failure := failureOf(b.errand.ctx, err, pool.Broken)
	b.end(failure)
	return n, failure
}

func (b *errandBody) Close() error {
	b.end(pool.Failure{})
	return nil
}

func (b *errandBody) end(failure pool.Failure) {
	b.ended.Do(func() {
		b.keep()
		_ = b.body.Close()
		b.engine.end(b.errand.transfer, failure)
	})
}

// A Canvass is a request that may go to several endpoints, one after another.
type Canvass struct {
	*Source
	pool.Choice
}

// Each tries endpoints until try succeeds at one, or nobody is left.
func (e *Engine) Each(ctx context.Context, c Canvass, try func(*pool.Endpoint) pool.Failure) pool.Failure {
	if e.Offline {
		return ErrOffline
	}
	round := pool.NewRound(c.Set, c.Choice)
	e.Do(func(time.Time) { e.LookUp(c.Set, c.Origin) })
	for ctx.Err() == nil {
		var next *pool.Endpoint
		var failure pool.Failure
		var resolved <-chan struct{}
		e.Do(func(now time.Time) {
			resolved = e.Resolved()
			next, failure = round.Next(now)
		})
		switch {
		case failure.Failed():
			return failure
		case next == nil:
			background.Await(ctx, resolved)
			continue
		}
		if failure = try(next); !failure.Failed() || failure.Cause == pool.Local {
			return failure
		}
		round.Failed(next, failure)
	}
	return errLeft
}
