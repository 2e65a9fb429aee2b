package archive

import (
	"context"
	"slices"
	"sync"
	"time"

	"aptriever/app/background"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// A machine is an election or a sweep.
type machine interface {
	Step(now time.Time, e release.Event) []release.Command
}

// A poll drives a machine until it closes.
type poll struct {
	*Archive
	machine machine
	suite   *suite
	path    route.Path
	origin  *pool.Mirror
	decided func(release.Decide) // nil for a sweep, whose asks are brief

	events   chan release.Event
	asks     sync.WaitGroup
	resolved <-chan struct{}
	wake     <-chan struct{}
	stopWake func() bool
}

func (p *poll) run(ctx context.Context) {
	ctx, withdraw := context.WithCancel(ctx)
	defer p.asks.Wait()
	defer withdraw()
	p.events, p.stopWake = make(chan release.Event), func() bool { return false }
	defer func() { p.stopWake() }()
	p.Engine.Do(func(time.Time) { p.Engine.LookUp(p.set(), p.origin) })
	for event := release.Event(release.Woke{}); p.execute(ctx, p.step(event)); {
		select {
		case event = <-p.events:
		case <-p.wake:
			event = release.Woke{}
		case <-p.resolved:
			event = release.Woke{}
		case <-ctx.Done():
			return
		}
	}
}

// step steps the machine, and publishes what it has changed before any client hears of it.
func (p *poll) step(event release.Event) (commands []release.Command) {
	var h release.History
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Engine.Do(func(now time.Time) {
		p.resolved = p.Engine.Resolved()
		commands = p.machine.Step(now, event)
		h = *p.suite.history
	})
	shown := p.catalog.Load().History(h.Path)
	if h.Held() == nil && shown != nil {
		p.drop(p.suite)
	} else if h.Held() != nil && (shown == nil || shown.Held() != h.Held() || !shown.Decided.Equal(h.Decided)) {
		if shown != nil && slices.Equal(shown.Bodies, h.Bodies) {
			p.catalog.Store(p.catalog.Load().Reconfirmed(&h))
		} else {
			p.publish(&h)
		}
		p.group.Go(func(context.Context) { p.save(h.Path, saveEvery) })
	}
	return commands
}

// execute reports whether the machine goes on.
func (p *poll) execute(ctx context.Context, commands []release.Command) bool {
	for _, command := range commands {
		switch c := command.(type) {
		case release.Ask:
			p.asks.Go(func() { p.tell(ctx, p.ask(ctx, c)) })
		case release.Decide:
			p.decided(c)
		case release.Wake:
			p.stopWake()
			p.wake, p.stopWake = background.After(p.Engine.Clock, c.At.Sub(p.Engine.Clock.Now()))
		case release.Close:
			for _, report := range c.Reports {
				p.source.Label(&report.Common, p.path)
				p.Engine.Events.Record(report)
			}
			return false
		}
	}
	return true
}

func (p *poll) tell(ctx context.Context, event release.Event) {
	select {
	case p.events <- event:
	case <-ctx.Done():
	}
}

// start runs a poll in the background. The caller holds a.mu.
func (a *Archive) start(p *poll, closed func()) {
	p.Archive, p.path = a, p.suite.history.Path
	p.suite.polls++
	a.group.Go(func(ctx context.Context) {
		p.run(ctx)
		a.mu.Lock()
		defer a.mu.Unlock()
		closed()
		if p.suite.polls--; p.suite.polls == 0 && a.catalog.Load().History(p.path) == nil {
			delete(a.suites, p.path)
		}
	})
}

// saveEvery spares writing a release again only because it was confirmed again.
const saveEvery = 10 * time.Minute

// save writes a release path's history, if it has a new release, or was confirmed so long after its record.
func (a *Archive) save(p route.Path, after time.Duration) {
	a.saving.Lock()
	defer a.saving.Unlock()
	h := a.catalog.Load().History(p)
	a.mu.Lock()
	s := a.suites[p]
	due := h != nil && s != nil && (s.saved == nil || s.saved.Held() != h.Held() || h.Confirmed.Sub(s.saved.Confirmed) > after)
	a.mu.Unlock()
	if due {
		a.State.Save(a.recordOf(p), h)
		a.mu.Lock()
		defer a.mu.Unlock()
		s.saved = h
	}
}

// noticePurge forgets a release path whose record has been purged, and with it the watermark. The caller holds a.mu.
func (a *Archive) noticePurge(p route.Path) {
	if s := a.suites[p]; s != nil && s.saved != nil && s.election == nil && a.State.Lost(a.recordOf(p)) {
		a.Engine.Do(func(time.Time) { s.history.Forget() })
		a.drop(s)
	}
}

// drop takes a suite whose history is forgotten out of the catalog, and off the disk. The caller holds a.mu.
func (a *Archive) drop(s *suite) {
	s.saved = nil
	a.publish(&release.History{Path: s.history.Path})
	a.State.Delete(a.recordOf(s.history.Path))
}
