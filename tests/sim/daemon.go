package sim

import (
	"fmt"
	"hash"
	"hash/fnv"
	"net/netip"
	"net/url"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/domain/tuning"
)

// A daemon is the application's part: it turns what happens in the network into events, and commands into requests.
type daemon struct {
	*network
	k         *tuning.Constants
	scheduler *schedule.Scheduler
	set       *pool.Set
	numbers   map[*pool.Mirror]int
	egress    []netip.Addr
	histories []*release.History

	serial    uint64
	alarm     alarm
	lines     map[lineKey]*line
	dials     map[schedule.LineID]*line
	fills     map[schedule.FileID]*fill
	errands   map[schedule.ErrandID]*errand
	transfers map[schedule.TransferID]*transfer

	trace  hash.Hash64 // of all commands
	result *Result
}

type lineKey struct {
	destination *pool.Destination
	slot        int
}

func newDaemon(n *network, k *tuning.Constants, result *Result) *daemon {
	d := &daemon{
		network: n, k: k, scheduler: schedule.New(k), numbers: map[*pool.Mirror]int{}, trace: fnv.New64a(), result: result,
		lines: map[lineKey]*line{}, dials: map[schedule.LineID]*line{}, fills: map[schedule.FileID]*fill{},
		errands: map[schedule.ErrandID]*errand{}, transfers: map[schedule.TransferID]*transfer{},
	}
	members := make([]pool.Member, len(n.world.Mirrors))
	for i := range members {
		members[i] = pool.Member{URL: &url.URL{Scheme: "http", Host: fmt.Sprintf("m%d.example", i)}, Source: pool.Configured}
		if n.world.Pool {
			members[i].Source = map[bool]pool.Source{true: pool.Seed, false: pool.Listed}[i == 0]
		}
	}
	d.set = pool.NewBoard(k).NewSet("world", members...)
	d.set.Pool = n.world.Pool
	for provider := range n.links {
		d.egress = append(d.egress, netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 15: byte(provider + 1)}))
	}
	for i, m := range d.set.Mirrors {
		d.numbers[m] = i
	}
	d.resolve()
	return d
}

// resolve gives every mirror one IPv6 address at once, and so one endpoint for each provider.
func (d *daemon) resolve() {
	for due := d.set.Lookups(d.time(), d.set.Seed()); len(due) > 0; due = d.set.MoreLookups() {
		for _, m := range due {
			i := d.numbers[m]
			addr := netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 1, 14: byte(i >> 8), 15: byte(i)})
			d.set.Resolved(d.time(), m, pool.Resolution{Addrs: []netip.Addr{addr}, Egress: d.egress})
		}
	}
}

func (d *daemon) number() uint64 {
	d.serial++
	return d.serial
}

func (d *daemon) line(e *pool.Endpoint, slot int) *line {
	key := lineKey{e.Destination, slot}
	if d.lines[key] == nil {
		d.lines[key] = &line{network: d.network, mirror: d.numbers[e.Mirror], provider: max(int(e.Egress.As16()[15])-1, 0)}
	}
	return d.lines[key]
}

func (d *daemon) step(event schedule.Event) {
	for _, command := range d.scheduler.Step(d.time(), event) {
		d.execute(command)
	}
}

// soon steps after the commands in hand, as a goroutine of the application would.
func (d *daemon) soon(event schedule.Event) { d.after(0, func() { d.step(event) }) }

func (d *daemon) execute(command schedule.Command) {
	switch c := command.(type) {
	case schedule.Dial:
		d.dials[c.Line] = d.line(c.Endpoint, c.Slot)
		d.dials[c.Line].dial(func(rtt time.Duration) { d.step(schedule.Dialed{Line: c.Line, RTT: rtt}) })
	case schedule.StopDial:
		d.dials[c.Line].stopDialing()
	case schedule.Send:
		fmt.Fprint(d.trace, d.now, c.File, c.Range, c.Slot, d.numbers[c.Endpoint.Mirror])
		d.send(c)
	case schedule.SendErrand:
		d.sendErrand(c)
	case schedule.FailErrand:
		failed := d.errands[c.Errand].ended
		d.after(0, func() { failed(c.Failure) })
	case schedule.Cancel:
		d.transfers[c.Transfer].stop(c.Reason)
	case schedule.Check:
		d.check(c)
	case schedule.Discard:
		d.fills[c.File].discard(c.Spans)
	case schedule.Finish:
		d.finish(c)
	case schedule.Wake:
		d.alarm.set(&d.clock, c.At, func() { d.step(schedule.Woke{}) })
	}
}

// A transfer is a request that the scheduler has sent.
type transfer struct {
	*daemon
	id      schedule.TransferID
	line    *line
	request request
	stroke  Stroke
	done    bool
	then    func(pool.Failure)
}

// start sends a request. judge says why an answer is not to be read, and keep takes its bytes.
func (d *daemon) start(id schedule.TransferID, l *line, r request, judge func(answer) pool.Failure, keep func(int64) span.Set) *transfer {
	t := &transfer{daemon: d, id: id, line: l, request: r, stroke: Stroke{Mirror: l.mirror, Sent: d.now}, then: func(pool.Failure) {}}
	d.transfers[id] = t
	t.request.answered = func(a answer) {
		t.stroke.Answered = d.now
		d.step(schedule.Answered{Transfer: id, Closing: a.closing})
		if a.status >= 400 {
			t.stop(pool.StatusFailure(a.status))
		} else if failure := judge(a); failure.Failed() {
			t.stop(failure)
		}
	}
	t.request.received = func(n int64) { d.step(schedule.Received{Transfer: id, Bytes: n, Kept: keep(n)}) }
	t.request.ended = func(whole bool) {
		if whole {
			t.stop(pool.Failure{})
		} else {
			t.stop(pool.Failf(pool.Broken, "cut"))
		}
	}
	l.send(&t.request)
	return t
}

func (t *transfer) stop(failure pool.Failure) {
	if t.done {
		return
	}
	t.done = true
	if !t.request.over {
		t.line.withdraw(&t.request)
	}
	t.stroke.Ended, t.stroke.Cause = t.now, failure.Cause
	t.result.Strokes = append(t.result.Strokes, t.stroke)
	t.after(0, func() {
		delete(t.transfers, t.id)
		t.step(schedule.Ended{Transfer: t.id, Failure: failure})
		t.then(failure)
	})
}
