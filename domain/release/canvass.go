package release

import (
	"cmp"
	"slices"
	"time"

	"aptriever/domain/pool"
)

const (
	// recheckAfter spaces out the questions to a laggard or an outsider, over all elections.
	recheckAfter = 10 * time.Minute
	// recheckWidth is how many laggards one election asks again.
	recheckWidth = 4
)

func (el *Election) ask(e *pool.Endpoint, peek bool) *ballot {
	b := newBallot(el.now, len(el.ballots), e, el.History, peek)
	el.ballots = append(el.ballots, b)
	el.out = append(el.out, b.Ask)
	return b
}

func (el *Election) asked() (endpoints []*pool.Endpoint) {
	for _, b := range el.ballots {
		if !slices.Contains(endpoints, b.Endpoint) {
			endpoints = append(endpoints, b.Endpoint)
		}
	}
	return endpoints
}

func (el *Election) ranking() []*pool.Endpoint {
	return el.Set.Ranking(el.now, pool.Need{Release: string(el.History.Path)})
}

// preferred reports whether e is asked while there is a choice.
func (el *Election) preferred(e *pool.Endpoint) bool {
	return !e.Benched(el.now) && e.Verdict(el.now, string(el.History.Path), el.k) != pool.Laggard
}

// canvass makes the first asks, and goes on while names resolve: the nearest endpoint, the origin,
// and on a first run those that nothing is known of, whose handshakes the download then finds done.
func (el *Election) canvass() {
	if len(el.ballots) > 0 && (el.Set.Sole() || el.now.Sub(el.began) > el.k.SecurityWait) {
		return
	}
	ranking := el.ranking()
	if len(el.ballots) == 0 && len(ranking) > 0 {
		el.ask(ranking[0], !el.worthFetching(ranking[0]))
	}
	if el.Set.Sole() {
		return
	}
	asked := el.asked()
	hasOrigin := slices.ContainsFunc(asked, func(e *pool.Endpoint) bool { return e.Mirror == el.Origin })
	for _, e := range ranking {
		stranger := e.Probed.IsZero() && len(asked) < el.k.StartSeats && !el.Set.Slow() && el.preferred(e)
		if (stranger || e.Mirror == el.Origin && !hasOrigin) && pool.Fits(asked, e) {
			el.ask(e, true)
			asked, hasOrigin = append(asked, e), hasOrigin || e.Mirror == el.Origin
		}
	}
}

// worthFetching reports whether the first endpoint is asked for the whole file at once. If not, it may
// have the release that is held already, or another may turn out nearer: a peek costs one round trip.
func (el *Election) worthFetching(e *pool.Endpoint) bool {
	memory := e.Releases[string(el.History.Path)]
	remembered := memory.Validator != pool.Validator{} && el.History.Body(memory.Body) != nil
	return el.Set.Sole() || remembered || el.History.Held() == nil && (e.Distance() > 0 || len(el.Set.Mirrors) == 1)
}

// late reports whether a ballot has been silent for longer than its distance explains.
func (el *Election) late(b *ballot) bool {
	const roundTrips = 4 // a handshake, perhaps TLS, and the request
	distance := cmp.Or(b.Endpoint.Distance(), el.nearest(), 100*time.Millisecond)
	return el.now.Sub(b.moved) > roundTrips*distance+100*time.Millisecond
}

// trickles reports whether a fetch has taken many times what the whole file should, so that another is preferred.
func (el *Election) trickles(b *ballot) bool {
	const roundTrips, least = 50, 2 * time.Second
	return el.now.Sub(b.asked) > max(roundTrips*el.nearest(), least)
}

// nearest is the shortest time that an answer has taken, or 0.
func (el *Election) nearest() (d time.Duration) {
	for _, b := range el.ballots {
		if b.claim != nil && (d == 0 || b.took < d) {
			d = b.took
		}
	}
	return d
}

// pursue fetches the best release that a peek has shown, if that is better than the best in hand.
// It reports whether such a fetch is on its way and worth waiting for.
func (el *Election) pursue(best *ballot) bool {
	lead := el.lead(best)
	for _, b := range el.ballots {
		if b.Peek || b.done || el.late(b) || !el.couldBeat(b, best, lead) {
			continue
		}
		if lead == nil && best == nil || !el.trickles(b) {
			return true
		}
	}
	if lead == nil || best == nil && lead.claim.Date.Before(el.floor) && (el.widen(lead) || el.waiting(lead)) {
		return lead != nil
	}
	el.ask(lead.Endpoint, false).recheck = !el.decided.IsZero()
	return true
}

// lead gives the peek with the best claim that is better than the best body, from an endpoint not yet asked for it.
func (el *Election) lead(best *ballot) (lead *ballot) {
	for _, b := range el.ballots {
		switch {
		case !b.Peek || b.claim == nil || b.body != nil || b.failure.Failed() || el.fetched(b.Endpoint):
		case best != nil && (best.claim == nil || !el.outranks(b.claim, best.claim)):
		case el.unverifiable() && b.Endpoint.Mirror.Source != pool.Seed:
		case lead == nil || el.outranks(b.claim, lead.claim):
			lead = b
		case !el.outranks(lead.claim, b.claim) && b.took < lead.took:
			lead = b
		}
	}
	return lead
}

// unverifiable reports whether a pool's keyring has shown itself unable to vouch for a stranger's copy.
func (el *Election) unverifiable() bool {
	return el.Set.Pool && (!el.Keyring || slices.ContainsFunc(el.ballots, func(b *ballot) bool {
		return b.heard.Body != nil && b.heard.Body.Trust == UnknownKey
	}))
}

func (el *Election) fetched(e *pool.Endpoint) bool {
	return slices.ContainsFunc(el.ballots, func(b *ballot) bool { return b.Endpoint == e && !b.Peek })
}

// couldBeat reports whether a fetch may bring something better than the best body, and as good as the lead.
func (el *Election) couldBeat(fetch, best, lead *ballot) bool {
	i := slices.IndexFunc(el.ballots, func(b *ballot) bool { return b.Endpoint == fetch.Endpoint && b.claim != nil })
	if i < 0 {
		return best == nil || lead != nil
	}
	claim := el.ballots[i].claim
	return (best == nil || el.outranks(claim, best.claim)) && (lead == nil || !el.outranks(lead.claim, claim))
}

// widen asks more endpoints while those asked are late, have failed, or have settled nothing.
// It reports whether it asked any.
func (el *Election) widen(best *ballot) bool {
	timely := slices.ContainsFunc(el.ballots, func(b *ballot) bool { return !b.done && !el.late(b) })
	asked, limit := el.asked(), el.k.MaxEndpoints
	if (best != nil || el.missing()) && el.Set.Pool {
		limit = hearing
	}
	if timely && best == nil || len(asked) >= limit || el.Set.Sole() && el.answered() {
		return el.askAgain(best)
	}
	before, width := len(el.ballots), max(len(asked), 1)
	for _, e := range el.ranking() {
		if el.unverifiable() && e.Mirror.Source != pool.Seed {
			continue
		}
		choice := best != nil && el.Set.Pool || len(el.ballots) > before
		if len(el.ballots) < before+width && !slices.Contains(asked, e) && (el.preferred(e) || !choice) {
			el.ask(e, !el.Set.Sole())
		}
	}
	return len(el.ballots) > before || el.askAgain(best)
}

// answered reports whether some server has said something, so that its other addresses would say the same.
func (el *Election) answered() bool {
	return slices.ContainsFunc(el.ballots, func(b *ballot) bool {
		return b.failure.Cause == pool.Missing || b.failure.Cause == pool.Denied || !b.done && b.moved.After(b.asked)
	})
}

// askAgain gives an endpoint with a passing fault another try, when all have failed.
func (el *Election) askAgain(best *ballot) bool {
	if best != nil || el.missing() || slices.ContainsFunc(el.ballots, func(b *ballot) bool { return !b.done && !el.late(b) }) {
		return false
	}
	for _, e := range el.asked() {
		tries := slices.DeleteFunc(slices.Clone(el.ballots), func(b *ballot) bool { return b.Endpoint != e })
		if last := tries[len(tries)-1]; last.done && last.heard.Failure.Passing() && len(tries) <= el.k.Strikes {
			el.ask(e, false)
			return true
		}
	}
	return false
}

// waiting reports whether an answer that could change the result may still come.
// With something in hand, a late one is not waited for.
func (el *Election) waiting(best *ballot) bool {
	inHand := best != nil || el.missing()
	if el.Set.Resolving() && (!inHand || el.now.Sub(el.began) < el.k.SecurityWait && !el.Set.Pool) {
		return true
	}
	return slices.ContainsFunc(el.ballots, func(b *ballot) bool { return !b.done && (!inHand || !el.late(b) && !el.trickles(b)) })
}

// recheck asks laggards again, so that one that has caught up is seated next time, and
// hears one outsider, so that a nearby group that froze together is found out.
func (el *Election) recheck() {
	if el.Set.Sole() || el.Set.Slow() {
		return
	}
	path, asked := string(el.History.Path), el.asked()
	var outsider *pool.Endpoint
	laggards := 0
	for _, e := range el.ranking() {
		switch {
		case slices.Contains(asked, e) || e.Benched(el.now) || e.Probed.IsZero():
		case e.Verdict(el.now, path, el.k) == pool.Laggard:
			if laggards < recheckWidth && (!el.Set.Pool || el.now.Sub(e.Probed) > recheckAfter) {
				laggards++
				el.ask(e, true).recheck = true
			}
		case el.now.Sub(e.Probed) > recheckAfter && (outsider == nil || e.Probed.Before(outsider.Probed)):
			outsider = e
		}
	}
	if outsider != nil {
		el.ask(outsider, true).recheck = true
	}
}
