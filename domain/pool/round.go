package pool

import (
	"slices"
	"time"
)

// strangers is how many of a pool are asked for a file that nothing lists: most likely nobody has it.
const strangers = 3

// A Choice says who may supply a file that comes whole from one endpoint.
type Choice struct {
	Origin *Mirror
	First  *Endpoint // if it is healthy; may be nil
	Arch   string
	// Anyone is set if the client checks the file itself. Otherwise a pool's strangers are not asked.
	Anyone bool
	Only   bool // nobody but the origin is asked
}

// A Round asks endpoints for one file, one after another: the first choice, the origin, then the others.
type Round struct {
	Choice
	set      *Set
	refusals []refusal
}

type refusal struct {
	endpoint *Endpoint
	Failure
}

// NewRound starts a round.
func NewRound(set *Set, choice Choice) *Round { return &Round{Choice: choice, set: set} }

// Failed records an endpoint's failure.
func (r *Round) Failed(e *Endpoint, f Failure) { r.refusals = append(r.refusals, refusal{e, f}) }

// Next gives the endpoint to ask, or the round's failure, or neither while a name is being looked up.
func (r *Round) Next(now time.Time) (*Endpoint, Failure) {
	if r.Origin.Resolving() && len(r.Origin.Endpoints) == 0 && r.First == nil {
		return nil, Failure{}
	}
	candidates := r.candidates(now)
	for tries := range r.set.board.k.Strikes {
		if i := slices.IndexFunc(candidates, func(e *Endpoint) bool { return r.hasTurn(e, tries) }); i >= 0 {
			return candidates[i], Failure{}
		}
	}
	if r.set.Resolving() && !r.set.Pool && !r.Only {
		return nil, Failure{}
	}
	refusals := r.set.Unresolved()
	for _, refused := range r.refusals {
		refusals = append(refusals, Refusal{refused.endpoint.Mirror, refused.Failure})
	}
	return nil, Summary(refusals, r.Origin)
}

func (r *Round) candidates(now time.Time) []*Endpoint {
	k := r.set.board.k
	var first, others []*Endpoint
	for _, e := range r.set.Ranking(now, Need{Arch: r.Arch}) {
		switch healthy := e.Healthy(now, r.Arch, k) && e.Reachable(now, k); {
		case r.Only && e.Mirror != r.Origin:
		case e == r.First && healthy:
			first = slices.Insert(first, 0, e)
		case e.Mirror == r.Origin && healthy:
			first = append(first, e)
		case e.Mirror == r.Origin, e.Mirror.Official() && len(others) < k.MaxEndpoints, r.Anyone && len(others) < strangers:
			others = append(others, e)
		}
	}
	return append(first, others...)
}

// hasTurn reports whether e has been tried just so often, and may yet answer otherwise.
func (r *Round) hasTurn(e *Endpoint, tries int) bool {
	for _, refused := range r.refusals {
		spoken := refused.endpoint.Mirror == e.Mirror && (refused.Cause == Missing || refused.Cause == Denied)
		if spoken || refused.endpoint == e && !refused.Passing() {
			return false
		}
		if refused.endpoint == e {
			tries--
		}
	}
	return tries == 0
}
