// Package fetch carries out the scheduler's commands. Payload goes socket to file to socket, each
// transfer in its own goroutine, and the scheduler hears only counts. It knows nothing of apt.
package fetch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/background"
	"aptriever/app/fleet"
	"aptriever/app/keeper"
	"aptriever/app/records"
	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/tuning"
	"aptriever/ports"
)

// Parts are what an engine works with.
type Parts struct {
	K        *tuning.Constants
	Clock    ports.Clock
	Resolver ports.Resolver
	Network  ports.Network
	Upstream ports.Upstream
	Events   ports.Events
	Store    *keeper.Keeper
	Receipts *records.Book
	Fleet    *fleet.Fleet // may be nil
	Offline  bool
}

// An Engine fetches files into the store.
type Engine struct {
	Parts
	group    *background.Group
	serial   atomic.Uint64 // the last number of a file, an errand or a client
	received atomic.Int64
	clients  atomic.Int64
	names    names

	// opening makes one fill of two requests for a file, without holding up the scheduler while a draft is made.
	opening sync.Mutex

	// mu guards the scheduler, and with it every mirror set. Nothing under it waits for the network.
	mu        sync.Mutex
	scheduler *schedule.Scheduler
	board     *pool.Board
	fills     map[fillKey]*Fill
	unlisted  int // of the fills
	files     map[schedule.FileID]*listedFill
	errands   map[schedule.ErrandID]*errand
	dials     map[schedule.LineID]context.CancelFunc
	transfers map[schedule.TransferID]context.CancelCauseFunc
	endpoints background.Signal
	stopWake  func() bool
}

// New makes an engine with nothing to do.
func New(parts Parts) *Engine {
	return &Engine{
		Parts: parts, group: background.NewGroup(),
		scheduler: schedule.New(parts.K), board: pool.NewBoard(parts.K),
		fills:     map[fillKey]*Fill{},
		files:     map[schedule.FileID]*listedFill{},
		errands:   map[schedule.ErrandID]*errand{},
		dials:     map[schedule.LineID]context.CancelFunc{},
		transfers: map[schedule.TransferID]context.CancelCauseFunc{},
		stopWake:  func() bool { return false },
	}
}

// Close stops all transfers, and notes what they have brought for the next run.
func (e *Engine) Close() {
	e.group.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stopWake()
	for id := range e.files {
		e.finish(schedule.Finish{File: id, Failure: errShutdown})
	}
}

// Do runs f under the lock that guards the mirror sets.
func (e *Engine) Do(f func(now time.Time)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f(e.Clock.Now())
}

// Ration caps the requests a second, unless that is 0.
func (e *Engine) Ration(perSecond float64) { e.Do(func(time.Time) { e.scheduler.Ration(perSecond) }) }

// NewSet makes a mirror set.
func (e *Engine) NewSet(name string, members ...pool.Member) *pool.Set {
	return e.board.NewSet(name, members...)
}

// Received counts the bytes that have come from all mirrors.
func (e *Engine) Received() int64 { return e.received.Load() }

func (e *Engine) step(event schedule.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stepLocked(event)
}

func (e *Engine) stepLocked(event schedule.Event) {
	if e.group.Context().Err() != nil {
		return
	}
	now := e.Clock.Now()
	for _, command := range e.scheduler.Step(now, event) {
		e.execute(now, command)
	}
}

func (e *Engine) execute(now time.Time, command schedule.Command) {
	switch c := command.(type) {
	case schedule.Dial:
		e.dial(c)
	case schedule.StopDial:
		e.dials[c.Line]()
	case schedule.Send:
		e.send(c)
	case schedule.SendErrand:
		e.sendErrand(c)
	case schedule.FailErrand:
		e.failErrand(c)
	case schedule.Cancel:
		e.transfers[c.Transfer](c.Reason)
	case schedule.Check:
		f := e.files[c.File]
		f.retain()
		e.group.Go(func(context.Context) { e.check(f, c) })
	case schedule.Discard:
		e.files[c.File].discard(c.Spans)
	case schedule.Finish:
		e.finish(c)
	case schedule.Wake:
		e.stopWake()
		e.stopWake = e.Clock.AfterFunc(c.At.Sub(now), func() { e.step(schedule.Woke{}) })
	}
}

func lineOf(endpoint *pool.Endpoint, slot int) ports.Line {
	m := endpoint.Mirror
	return ports.Line{Base: m.URL, Addr: endpoint.Addr, Egress: endpoint.Egress, Slot: slot, Reach: m.Reach}
}

func (e *Engine) dial(c schedule.Dial) {
	ctx, cancel := context.WithCancel(e.group.Context())
	e.dials[c.Line] = cancel
	e.group.Go(func(context.Context) {
		defer cancel()
		rtt, err := e.Upstream.Dial(ctx, lineOf(c.Endpoint, c.Slot))
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.dials, c.Line)
		e.stepLocked(schedule.Dialed{Line: c.Line, RTT: rtt, Failure: failureOf(ctx, err, pool.Refused)})
	})
}

// open sends a transfer's request. The caller must end the transfer.
func (e *Engine) open(id schedule.TransferID, request ports.Fetch) (context.Context, ports.Exchange) {
	ctx, cancel := context.WithCancelCause(e.group.Context())
	e.transfers[id] = cancel
	return ctx, e.Upstream.Send(ctx, request)
}

// await gives a transfer's answer, if that has a file or confirms one.
func (e *Engine) await(ctx context.Context, id schedule.TransferID, x ports.Exchange) (*ports.Response, pool.Failure) {
	response, err := x.Await()
	if err != nil {
		return nil, failureOf(ctx, err, pool.Broken)
	}
	e.step(schedule.Answered{Transfer: id, Closing: response.Closing})
	if failure := statusFailure(response, e.Clock.Now()); failure.Failed() {
		_ = response.Body.Close()
		return nil, failure
	}
	return response, pool.Failure{}
}

func (e *Engine) count(r schedule.Received) {
	e.received.Add(r.Bytes)
	e.step(r)
}

func (e *Engine) end(id schedule.TransferID, failure pool.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.transfers[id](nil)
	delete(e.transfers, id)
	e.stepLocked(schedule.Ended{Transfer: id, Failure: failure})
}
