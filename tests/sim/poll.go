package sim

import (
	"fmt"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/tests/benchmark/scenario"
)

const (
	// The sizes of Debian's release files: its main suite's, and the others'.
	mainRelease  = 151_000
	otherRelease = 52_000
	lag          = 48 * time.Hour
)

// published is the date of the newest release.
var published = epoch.Add(-time.Hour)

// An errand is a request for a release.
type errand struct {
	endpoint *pool.Endpoint
	request  request
	answered func(answer)
	moved    func()
	ended    func(pool.Failure)
}

func (d *daemon) sendErrand(c schedule.SendErrand) {
	e := d.errands[c.Errand]
	judge := func(a answer) pool.Failure {
		e.answered(a)
		return pool.Failure{}
	}
	var t *transfer
	var received int64
	t = d.start(c.Transfer, d.line(e.endpoint, c.Slot), e.request, judge, func(n int64) span.Set {
		e.moved()
		if received += n; !e.request.bytes.Empty() && received > release.PeekSize {
			d.after(0, func() { t.stop(pool.Failure{}) })
		}
		return nil
	})
	t.stroke.Errand, t.then = true, e.ended
}

// A poll drives an election or a sweep.
type poll struct {
	*daemon
	machine interface {
		Step(now time.Time, e release.Event) []release.Command
	}
	suite   int
	decided func(release.Decide) // nil for a sweep
	alarm   alarm
	asks    []schedule.ErrandID
	closed  bool
}

func (d *daemon) history(suite int) *release.History {
	for len(d.histories) <= suite {
		d.histories = append(d.histories, &release.History{Path: route.Path(fmt.Sprintf("dists/s%d/InRelease", len(d.histories)))})
	}
	return d.histories[suite]
}

func (d *daemon) elect(suite int, decided func(release.Decide)) {
	terms := release.Terms{Set: d.set, History: d.history(suite), Origin: d.set.Seed(), Keyring: true}
	(&poll{daemon: d, machine: release.NewElection(d.k, terms), suite: suite, decided: decided}).hear(release.Woke{})
}

func (d *daemon) sweep() {
	if release.SweepDue(d.time(), d.set, d.k) {
		(&poll{daemon: d, machine: release.NewSweep(d.k, d.set, d.history(0))}).hear(release.Woke{})
	}
}

func (p *poll) hear(event release.Event) {
	if p.closed {
		return
	}
	h := p.history(p.suite)
	watermark := h.Watermark
	commands := p.machine.Step(p.time(), event)
	if h.Watermark.Before(watermark) {
		p.result.violate("the watermark fell from %s to %s", watermark, h.Watermark)
	}
	for _, command := range commands {
		switch c := command.(type) {
		case release.Ask:
			p.ask(c)
		case release.Decide:
			p.after(0, func() { p.decided(c) })
		case release.Wake:
			p.alarm.set(&p.clock, c.At, func() { p.hear(release.Woke{}) })
		case release.Close:
			p.closed = true
			for _, id := range p.asks {
				p.soon(schedule.ErrandWithdrawn{Errand: id})
			}
		}
	}
}

// releaseAt gives the release that a mirror has. Its text stands for a much longer one.
func (p *poll) releaseAt(mirror int) (text []byte, v pool.Validator) {
	date := published
	if p.world.Mirrors[mirror].Fault == scenario.Lagging {
		date = date.Add(-lag)
	}
	return fmt.Appendf(nil, "Suite: s%d\nDate: %s\n", p.suite, date.Format(time.RFC1123)), pool.Validator{ETag: date.String()}
}

func (p *poll) ask(ask release.Ask) {
	text, validator := p.releaseAt(p.numbers[ask.Endpoint.Mirror])
	heard := release.Heard{Ask: ask.ID, Validator: validator}
	e := &errand{endpoint: ask.Endpoint, request: request{file: -1, size: otherRelease, unchanged: ask.Validator == validator}}
	if p.suite == 0 {
		e.request.size = mainRelease
	}
	if ask.Peek {
		e.request.bytes = span.Span{To: release.PeekSize}
	}
	e.moved = func() { p.hear(release.Moved{Ask: ask.ID}) }
	e.answered = func(a answer) {
		switch {
		case a.Total == portalSize:
			heard.Failure = pool.Failf(pool.Wrong, "a web page")
		case a.status == 304:
			heard.Unchanged = true
		case ask.Peek:
			heard.Head, heard.Size, heard.Ranged = text, int64(len(text)), a.Ranged
			if !a.Ranged {
				heard.Size++ // as the real file is longer than its head
			}
		default:
			heard.Body, _ = release.NewBody(text, nil, release.Verified) // it parses
		}
	}
	e.ended = func(failure pool.Failure) {
		if failure.Failed() {
			heard = release.Heard{Ask: ask.ID, Failure: failure}
		}
		p.hear(heard)
	}
	id := schedule.ErrandID(p.number())
	p.errands[id], p.asks = e, append(p.asks, id)
	p.soon(schedule.ErrandWanted{Errand: id, Set: p.set, Endpoint: ask.Endpoint, Brief: p.decided == nil, Crowd: 1})
}
