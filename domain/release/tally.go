package release

import (
	"slices"

	"aptriever/domain/pool"
)

// A standing says how fit a release is to be served.
type standing int

const (
	otherSuite standing = iota // served only if all are so, as Ubuntu's devel is
	dubious                    // expired, undated or from the future: served only if no other is eligible
	eligible
)

func (el *Election) standing(b *Body) standing { return el.standingOf(b.Release) }

func (el *Election) standingOf(r *Release) standing {
	switch {
	case el.Keyring && r.Contradicts(el.suite):
		return otherSuite
	case r.Date.IsZero() || r.Expired(el.now) || future(el.now, r.Date):
		return dubious
	}
	return eligible
}

// outranks reports whether a release is to be preferred to another.
func (el *Election) outranks(a, b *Release) bool {
	if sa, sb := el.standingOf(a), el.standingOf(b); sa != sb {
		return sa > sb
	}
	return a.Date.After(b.Date) && !future(el.now, a.Date)
}

// vet fails a ballot whose body cannot be served, whatever the others say.
func (el *Election) vet(b *ballot) {
	body := b.body
	switch {
	case body == nil:
	case body.Release == nil && (el.Keyring || !el.Set.Sole() || IsAlpine(el.History.Path) && el.History.Held() != nil):
		b.failure = pool.Failf(pool.Wrong, "its answer is unreadable: %v", body.fault)
	case body.Trust == Verified:
	case el.Set.Pool && b.Endpoint.Mirror.Source == pool.Seed:
		// A pool's keyring may be older than the distribution's key, so the seed's word counts, and the client judges.
	case el.Set.Pool && el.History.Body(body.Digest) != nil:
	case el.Keyring || el.Set.Pool:
		b.failure = pool.Failf(pool.Broken, "its release is signed by no key in the keyring")
	}
	if b.failure.Failed() {
		b.body, b.claim = nil, nil
	}
}

// best gives the ballot with the best body: of equals, one that is the release held, and then the first.
func (el *Election) best() (best *ballot) {
	for _, b := range el.ballots {
		switch {
		case b.body == nil || b.failure.Failed():
		case best == nil || best.claim == nil:
			best = b
		case b.claim != nil && el.outranks(b.claim, best.claim):
			best = b
		}
	}
	return best
}

// settles reports whether a ballot can be served without hearing more. A sole origin is followed wherever it goes.
func (el *Election) settles(b *ballot) bool {
	return el.Set.Sole() || el.standing(b.body) == eligible && !b.claim.Date.Before(el.floor)
}

// unanimous reports whether every configured mirror has answered with this release's date.
func (el *Election) unanimous(best *ballot) bool {
	return !el.Set.Pool && !slices.ContainsFunc(el.Set.Mirrors, func(m *pool.Mirror) bool {
		return !slices.ContainsFunc(el.ballots, func(b *ballot) bool {
			return b.Endpoint.Mirror == m && b.claim != nil && b.claim.Date.Equal(best.claim.Date)
		})
	})
}

// missing reports whether the origin has no such release, and nobody has shown one.
func (el *Election) missing() bool {
	return !slices.ContainsFunc(el.ballots, func(b *ballot) bool { return b.claim != nil }) &&
		slices.ContainsFunc(el.ballots, func(b *ballot) bool { return b.Endpoint.Mirror == el.Origin && b.failure.Cause == pool.Missing })
}
