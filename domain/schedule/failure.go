package schedule

import (
	"cmp"
	"slices"

	"aptriever/domain/pool"
)

// An attempt is one endpoint's failures at one file.
type attempt struct {
	endpoint *pool.Endpoint
	failure  pool.Failure // the last
	failures int          // since it last brought new bytes
	spent    bool         // it is not asked for this file again
}

func (f *file) attempt(e *pool.Endpoint) *attempt {
	for _, a := range f.attempts {
		if a.endpoint == e {
			return a
		}
	}
	return nil
}

// refused records an endpoint's failure at f.
func (f *file) refused(e *pool.Endpoint, failure pool.Failure) *attempt {
	a := f.attempt(e)
	if a == nil {
		a = &attempt{endpoint: e}
		f.attempts = append(f.attempts, a)
	}
	a.failure = failure
	a.failures++
	return a
}

// failed acts on a transfer that its mirror ended badly.
func (s *Scheduler) failed(t *transfer, l *line, failure pool.Failure) {
	d := l.destination
	switch failure.Cause {
	case pool.NoRanges:
		d.IgnoresRanges = true
		s.hangUp(l, failure)
		return
	case pool.Withdrawn, pool.Local:
		return
	case pool.Missing:
		if t.file != nil && !t.file.changes {
			t.endpoint.Missed(s.now, t.file.arch, s.k)
		}
	case pool.Wrong, pool.Forbidden:
		// Whose fault wrong bytes are shows only when another mirror has sent right ones.
	case pool.Denied:
		// A bucket denies what it lacks, and an origin's denial is for the client to hear.
		if !t.crew.set.Sole() {
			d.Failed(s.now, failure, true, s.k)
		}
	default:
		s.brokeDown(t, l, failure)
	}
	s.charge(t, failure)
}

func (s *Scheduler) brokeDown(t *transfer, l *line, failure pool.Failure) {
	if failure.Status == 0 {
		s.hangUp(l, pool.Failf(pool.Withdrawn, "its connection broke"))
	}
	if l.slot > 0 && failure.Cause == pool.Busy {
		t.crew.tuner.pushedBack(l.slot)
	}
	if t.kept >= s.k.MaxChunk || t.kept > 0 && t.crew.set.Sole() {
		l.destination.Failures = 0 // one that gets this far between cuts is worth resuming at once
	}
	l.destination.Failed(s.now, failure, failure.Cause != pool.Silent, s.k)
}

// charge counts a failure against the transfer's file.
func (s *Scheduler) charge(t *transfer, failure pool.Failure) {
	if t.file == nil || t.file.finished {
		return
	}
	a := t.file.refused(t.endpoint, failure)
	t.file.disowned = t.file.disowned || failure.Cause == pool.Missing && t.endpoint.Mirror == t.file.origin
	if t.kept > 0 {
		a.failures = 0
	}
	if t.endpoint.Failures >= s.k.Strikes {
		t.file.inquiry.passOver(t.endpoint)
	}
	switch failure.Cause {
	case pool.Missing, pool.Denied, pool.Forbidden, pool.Wrong:
		a.spent = true
	default:
		// A server that answers in between its failures is overloaded, not without the file.
		hopeless := a.failures >= s.k.Strikes && t.endpoint.Failures >= s.k.Strikes
		// One that is merely slow has its stalls allowed to grow to what a client would wait.
		hopeless = hopeless && (failure.Cause != pool.Stalled || s.k.MinStall<<a.failures > s.k.Patience)
		a.spent = a.spent || hopeless || a.failures >= 8*s.k.Strikes || failure.RetryAfter > s.k.Patience/4
	}
}

// exhausted reports whether e has had its chance at f.
func (s *Scheduler) exhausted(f *file, e *pool.Endpoint) bool {
	if a := f.attempt(e); a != nil && a.spent {
		return true
	}
	// Once the origin has said that there is no such file, a mirror that is down is not waited for.
	// One that was there a moment ago may only have lost a handshake to a dropout.
	dials := s.k.Strikes
	if f.disowned && s.now.Sub(e.Heard) >= s.k.OutagePatience {
		dials = 1
	}
	return e.DialFailures >= dials && !e.DialFailed.Before(f.since) || e.RestUntil.Sub(s.now) > s.k.Patience/4
}

// mayServe reports whether e may be asked for f.
func (s *Scheduler) mayServe(e *pool.Endpoint, f *file) bool {
	if s.exhausted(f, e) || slices.Contains(f.inquiry.suspects, e) {
		return false
	}
	return e.Healthy(s.now, f.arch, s.k) || slices.Contains(f.resorts, e)
}

// recruit finds an endpoint for a file that no seat may serve. It gives nil if there is none.
func (s *Scheduler) recruit(f *file) *pool.Endpoint {
	candidates := slices.DeleteFunc(f.crew.set.Ranking(s.now, pool.Need{Arch: f.arch, Bytes: f.size}), func(e *pool.Endpoint) bool {
		beyond := len(f.attempts)+len(f.resorts) >= s.k.MaxEndpoints && f.attempt(e) == nil && e.Mirror != f.origin
		return beyond || s.exhausted(f, e)
	})
	if len(candidates) == 0 {
		return nil
	}
	// When several lack a file, it is likely one that only the origin has.
	if i := slices.IndexFunc(candidates, func(e *pool.Endpoint) bool { return e.Mirror == f.origin }); i > 0 &&
		len(f.attempts) >= s.k.Strikes && s.mayServe(candidates[i], f) {
		return candidates[i]
	}
	usable := slices.DeleteFunc(slices.Clone(candidates), func(e *pool.Endpoint) bool { return !s.mayServe(e, f) })
	if len(usable) > 0 {
		seated := f.crew.seated()
		free := slices.IndexFunc(usable, func(e *pool.Endpoint) bool { return !slices.Contains(seated, e) })
		return usable[max(free, 0)]
	}
	cleared := slices.IndexFunc(candidates, func(e *pool.Endpoint) bool { return !slices.Contains(f.inquiry.suspects, e) })
	e := candidates[max(cleared, 0)]
	if cleared < 0 {
		e = slices.MinFunc(candidates, func(a, b *pool.Endpoint) int { return cmp.Compare(a.Failures, b.Failures) })
		s.isolate(f, e)
	}
	if !slices.Contains(f.resorts, e) {
		f.resorts = append(f.resorts, e)
	}
	return e
}

// giveUp fails a file that nobody is left to ask for.
func (s *Scheduler) giveUp(f *file) {
	refusals := f.crew.set.Unresolved()
	for _, a := range f.attempts {
		refusals = append(refusals, pool.Refusal{Mirror: a.endpoint.Mirror, Failure: a.failure})
	}
	for _, e := range f.crew.set.Endpoints() {
		// A mirror that answered at one address has spoken for its others.
		heard := slices.ContainsFunc(f.attempts, func(a *attempt) bool { return a.endpoint.Mirror == e.Mirror })
		if !heard && s.exhausted(f, e) {
			refusals = append(refusals, pool.Refusal{Mirror: e.Mirror, Failure: e.Trouble()})
		}
	}
	s.finish(f, pool.Summary(refusals, f.origin))
}
