package schedule

import (
	"cmp"
	"slices"

	"aptriever/domain/pool"
	"aptriever/domain/span"
)

// An inquiry finds out who lied when a file from several mirrors has the wrong digest.
//
// The likeliest liar's bytes are fetched again from the others, then the next one's, until the digest is
// right. A checksum of each piece is kept from every wrong file, so the right one shows whose pieces differed.
type inquiry struct {
	sources  []*source        // who sent the bytes that are had
	suspects []*pool.Endpoint // not asked while there is anybody else
	evidence []exhibit
	alone    bool // a sole origin's second chance, with no pipelining and no ranges
}

type source struct {
	endpoint *pool.Endpoint // nil: an earlier run
	bytes    span.Set
}

// An exhibit is a piece of a wrong file.
type exhibit struct {
	endpoint *pool.Endpoint
	bytes    span.Span
	sum      uint64
}

func (q *inquiry) record(bytes span.Span, from *pool.Endpoint) {
	i := slices.IndexFunc(q.sources, func(s *source) bool { return s.endpoint == from })
	if i < 0 {
		i, q.sources = len(q.sources), append(q.sources, &source{endpoint: from})
	}
	q.sources[i].bytes.Add(bytes)
}

// passOver keeps an endpoint that fails again and again from being preferred to the suspects, of which some are honest.
func (q *inquiry) passOver(e *pool.Endpoint) {
	if len(q.suspects) > 0 && !slices.Contains(q.suspects, e) {
		q.suspects = append(q.suspects, e)
	}
}

func (q *inquiry) pieces() (pieces []exhibit) {
	for _, s := range q.sources {
		for _, bytes := range s.bytes {
			pieces = append(pieces, exhibit{endpoint: s.endpoint, bytes: bytes})
		}
	}
	return pieces
}

func spansOf(exhibits []exhibit) (spans []span.Span) {
	for _, e := range exhibits {
		spans = append(spans, e.bytes)
	}
	return spans
}

func (s *Scheduler) checkIfComplete(f *file) {
	if f.checking || f.have.Prefix() < f.size {
		return
	}
	f.checking = true
	s.do(Check{File: f.id, IfWrong: spansOf(f.inquiry.pieces()), IfRight: spansOf(f.inquiry.evidence)})
}

func (e Checked) apply(s *Scheduler) {
	f := s.files[e.File]
	if f == nil {
		return
	}
	f.checking = false
	if e.Right {
		s.verified(f, e.Sums)
	} else {
		s.mismatched(f, e.Sums)
	}
}

var errWrongBytes = pool.Failf(pool.Wrong, "sent bytes that do not match the file's digest")

func (s *Scheduler) verified(f *file, sums []uint64) {
	for _, source := range f.inquiry.sources {
		if source.endpoint != nil {
			source.endpoint.Proven = true
			source.endpoint.Serial = source.endpoint.Serial || f.inquiry.alone
		}
	}
	for i, exhibit := range f.inquiry.evidence {
		if exhibit.endpoint != nil && exhibit.sum != sums[i] {
			f.refused(exhibit.endpoint, errWrongBytes)
		}
	}
	liars := slices.DeleteFunc(slices.Clone(f.attempts), func(a *attempt) bool {
		return a.failure.Cause != pool.Wrong || f.crew.set.Sole() || f.changes
	})
	for _, a := range liars {
		f.report.failed(a.endpoint, pool.Wrong)
	}
	s.finish(f, pool.Failure{})
	for _, a := range liars {
		s.convict(f.crew, a.endpoint, a.failure)
	}
}

// convict benches a liar, and takes its bytes out of the files that are not complete yet.
func (s *Scheduler) convict(c *crew, liar *pool.Endpoint, reason pool.Failure) {
	if liar.Benched(s.now) && liar.BenchReason.Cause == pool.Wrong {
		return
	}
	c.set.Board().Convict(s.now, liar.Destination, reason)
	if l := s.lines[lineKey{liar.Destination, 0}]; l != nil {
		s.hangUp(l, reason)
	}
	for _, f := range c.files {
		if !f.checking {
			s.discard(f, func(from *pool.Endpoint) bool { return from == liar })
		}
	}
}

func (s *Scheduler) mismatched(f *file, sums []uint64) {
	q := &f.inquiry
	if len(q.sources) == 0 {
		s.finish(f, pool.Failf(pool.Wrong, "its index gives it a size of 0 and the digest of something else"))
		return
	}
	for i, piece := range q.pieces() {
		piece.sum = sums[i]
		if !slices.Contains(q.evidence, piece) {
			q.evidence = append(q.evidence, piece)
		}
	}
	suspect := slices.MinFunc(q.sources, func(a, b *source) int {
		return cmp.Or(cmp.Compare(s.trust(a.endpoint), s.trust(b.endpoint)), cmp.Compare(a.bytes.Len(), b.bytes.Len()))
	}).endpoint
	switch {
	case suspect == nil:
	case len(q.sources) == 1:
		f.refused(suspect, errWrongBytes).spent = true
		suspect.Proven, q.suspects = false, nil
	case !slices.Contains(q.suspects, suspect):
		q.suspects = append(q.suspects, suspect)
	}
	s.discard(f, func(from *pool.Endpoint) bool { return from == suspect })
}

// trust orders the sources of a wrong file, from the likeliest liar.
func (s *Scheduler) trust(e *pool.Endpoint) int {
	switch {
	case e == nil:
		return 1
	case e.Benched(s.now) && e.BenchReason.Cause == pool.Wrong:
		return 0
	case !e.Proven:
		return 2
	}
	return 3
}

// isolate has one suspect supply all of a file, when nobody else is left: the digest then judges it alone.
func (s *Scheduler) isolate(f *file, e *pool.Endpoint) {
	f.inquiry.suspects = slices.DeleteFunc(slices.Clone(f.crew.set.Endpoints()), func(other *pool.Endpoint) bool { return other == e })
	s.discard(f, func(from *pool.Endpoint) bool { return from != e })
}

// secondChance reports whether a sole origin that sent wrong bytes is asked once more, for the
// whole file on an empty connection: some servers mix up pipelined answers, or botch ranges.
func (s *Scheduler) secondChance(f *file) bool {
	wrong := slices.ContainsFunc(f.attempts, func(a *attempt) bool { return a.failure.Cause == pool.Wrong })
	if !wrong || f.inquiry.alone || !f.crew.set.Sole() {
		return false
	}
	f.attempts, f.inquiry.suspects, f.inquiry.alone = nil, nil, true
	s.discard(f, func(*pool.Endpoint) bool { return true })
	return true
}

// discard forgets the bytes of some sources, and stops what they are still sending of the file.
func (s *Scheduler) discard(f *file, guilty func(*pool.Endpoint) bool) {
	for _, t := range slices.Clone(f.transfers) {
		if t.line != nil && guilty(t.endpoint) && !t.remaining().Empty() {
			s.hangUp(t.line, pool.Failf(pool.Withdrawn, "suspected"))
		}
	}
	var gone span.Set
	f.inquiry.sources = slices.DeleteFunc(f.inquiry.sources, func(source *source) bool {
		if !guilty(source.endpoint) {
			return false
		}
		for _, bytes := range source.bytes {
			gone.Add(bytes)
			f.have.Remove(bytes)
		}
		return true
	})
	if len(gone) > 0 {
		f.reopen()
		s.do(Discard{File: f.id, Spans: gone})
	}
}
