package release

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

const (
	// staleAfter is how long clients wait in total silence before they get the stored release.
	staleAfter = 12 * time.Second
	// linger is how long late answers are waited for, as observations.
	linger = 5 * time.Second
	// hearing is how many of a pool are heard before an answer that settles nothing is final.
	hearing = 6
)

// Terms are what an election is about.
type Terms struct {
	Set     *pool.Set
	History *History
	Origin  *pool.Mirror // the one that the client named, or the seed
	Keyring bool
}

// An Election finds the release to serve for one path. One endpoint is asked for the file; the others
// only peek at its head, which shows whether they have a newer one at a hundredth of the cost.
type Election struct {
	Terms
	k     *tuning.Constants
	suite string
	floor time.Time // the watermark when it began

	now     time.Time
	out     []Command
	began   time.Time
	ballots []*ballot
	decided time.Time
	result  pool.Failure
	closed  bool
}

// NewElection makes an election, which its first Woke starts.
func NewElection(k *tuning.Constants, terms Terms) *Election {
	_, suite := SuiteOf(terms.History.Path)
	return &Election{Terms: terms, k: k, suite: suite, floor: terms.History.Watermark}
}

// Step takes what happened and gives what to do.
func (el *Election) Step(now time.Time, e Event) []Command {
	el.now, el.out = now, nil
	if el.began.IsZero() {
		el.began = now
	}
	switch e := e.(type) {
	case Moved:
		el.ballots[e.Ask].moved = now
		return nil
	case Heard:
		el.hear(e)
	}
	if el.decided.IsZero() {
		el.advance()
	}
	if !el.decided.IsZero() {
		el.followUp()
	}
	if !el.closed {
		el.out = append(el.out, Wake{now.Add(max(10*time.Millisecond, now.Sub(el.began)/8))})
	}
	return el.out
}

func (el *Election) hear(heard Heard) {
	b := el.ballots[heard.Ask]
	b.count(el.now, heard, el.History)
	el.vet(b)
	b.observe(el.History)
}

// advance decides if it can, and otherwise asks whoever could let it.
func (el *Election) advance() {
	el.canvass()
	best := el.best()
	if best != nil && el.settles(best) {
		if !el.pursue(best) && !el.awaitsOrigin() {
			el.elect(best)
		}
		return
	}
	switch {
	case el.pursue(best), el.widen(best), el.waiting(best):
		el.serveStaleIfSilent()
	case best != nil:
		el.concede(best)
	default:
		el.fail(el.failure())
	}
}

// awaitsOrigin holds a security suite's election a moment for its origin, which has an update before any mirror.
func (el *Election) awaitsOrigin() bool {
	security := strings.HasSuffix(el.suite, "-security") || strings.HasSuffix(el.suite, "/updates")
	if !security || el.Set.Sole() {
		return false
	}
	pending, limit := el.Origin.Resolving() && len(el.Origin.Endpoints) == 0, el.k.SecurityWait
	for _, b := range el.ballots {
		if b.Endpoint.Mirror != el.Origin {
			continue
		}
		if b.claim != nil {
			return false
		}
		pending, limit = pending || !b.done, max(limit, 4*b.Endpoint.Distance())
	}
	return pending && el.now.Sub(el.began) < limit
}

func (el *Election) elect(winner *ballot) {
	body := winner.body
	if body.Release != nil {
		body = el.adopt(winner)
	} else if !errors.Is(body.fault, ErrNotRelease) {
		el.History.Forget() // unlike a login page, it has taken the old one's place
	}
	el.decide(Decide{Body: body})
}

func (el *Election) adopt(winner *ballot) *Body {
	h := el.History
	body := h.hold(el.now, winner.body)
	h.Confirmed, h.Reference = el.began, winner.Endpoint
	for _, b := range el.ballots {
		b.observe(h)
	}
	return body
}

// concede ends an election in which no answer settled anything.
func (el *Election) concede(best *ballot) {
	h, held := el.History, el.History.Held()
	switch {
	case el.unanimous(best):
		if best.claim.Date.Before(h.Watermark) {
			h.Watermark = best.claim.Date
		}
		el.elect(best)
	case held == nil || !best.claim.Date.Before(el.floor) && el.standing(best.body) >= el.standing(held):
		el.elect(best)
	default:
		h.Confirmed = el.began
		el.decide(Decide{Body: held})
	}
}

func (el *Election) serveStaleIfSilent() {
	silent := !slices.ContainsFunc(el.ballots, func(b *ballot) bool { return b.claim != nil || b.moved.After(b.asked) })
	if silent && el.now.Sub(el.began) > staleAfter && el.History.Stale(el.now, el.k) != nil {
		el.fail(pool.Failf(pool.Silent, "no mirror has answered for %s", staleAfter))
	}
}

func (el *Election) fail(f pool.Failure) {
	d := Decide{Failure: f}
	if f.Cause == pool.Missing && el.Set.Sole() {
		el.History.Forget() // what it listed says nothing of the files that are there now
	}
	if f.Cause != pool.Missing && f.Cause != pool.Denied && f.Cause != pool.Forbidden {
		d.Body = el.History.Stale(el.now, el.k)
	}
	el.decide(d)
}

func (el *Election) decide(d Decide) {
	el.decided, el.result, el.History.Decided = el.now, d.Failure, el.now
	el.out = append(el.out, d)
	if !d.Failure.Failed() {
		el.recheck()
	}
}

// failure sums up the answers. If the origin has no such file and nobody else has it either, mirrors
// that are down do not hide that: only a 404 makes apt fall back from InRelease to Release.
func (el *Election) failure() pool.Failure {
	refusals := el.Set.Unresolved()
	for _, b := range el.ballots {
		if b.failure.Failed() {
			refusals = append(refusals, pool.Refusal{Mirror: b.Endpoint.Mirror, Failure: b.failure})
		}
	}
	f := pool.Summary(refusals, el.Origin)
	if el.missing() {
		f.Cause = pool.Missing
	}
	return f
}

// followUp hears the late answers, which may bring a newer release for the next client, and closes.
func (el *Election) followUp() {
	if best := el.best(); best != nil && best.claim != nil && el.settles(best) {
		if best.claim.Date.After(el.History.Watermark) && !el.Set.Sole() {
			el.adopt(best)
		}
		el.convict()
		el.pursue(best)
	}
	if slices.ContainsFunc(el.ballots, func(b *ballot) bool { return !b.done && el.now.Sub(b.moved) < linger }) &&
		el.now.Sub(el.decided) < el.k.Patience {
		return
	}
	el.closed = true
	el.out = append(el.out, Close{el.reports()})
}

// convict benches those whose answers were definitively wrong, now that another's is right.
func (el *Election) convict() {
	held := el.History.Held()
	for _, b := range el.ballots {
		if b.claim != nil && el.Keyring && b.claim.Contradicts(el.suite) && held != nil && !held.Contradicts(el.suite) {
			b.failure = pool.Failf(pool.Wrong, "it serves %.40q as %s", cmp.Or(b.claim.Codename, b.claim.Suite), el.suite)
		}
		if b.failure.Cause == pool.Wrong && !el.Set.Sole() {
			el.Set.Board().Convict(el.now, b.Endpoint.Destination, b.failure)
		}
	}
}

func (el *Election) reports() []*event.Poll {
	first := slices.IndexFunc(el.ballots, func(b *ballot) bool { return b.recheck })
	if first < 0 {
		first = len(el.ballots)
	}
	election := newPoll(event.KindElection, el.began, el.decided, el.History, el.ballots[:first])
	election.Outcome, election.Reason = el.result.Outcome(), el.result.Detail
	if first == len(el.ballots) {
		return []*event.Poll{election}
	}
	return []*event.Poll{election, newPoll(event.KindRecheck, el.decided, el.now, el.History, el.ballots[first:])}
}
