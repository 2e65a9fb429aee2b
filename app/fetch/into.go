package fetch

import (
	"context"
	"io"
	"net/http"
	"time"

	"aptriever/app/background"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/ports"
)

// ErrResized says that a Copy's file is not of the size that its draft was made for.
var ErrResized = pool.Failf(pool.Local, "it changed its size while it was being fetched")

// A Target is a draft of the caller's, who commits and closes it, with the bytes that it seems to hold.
type Target struct {
	ports.Draft
	Have span.Set
}

// lent is a draft that a fill only writes.
type lent struct{ ports.Draft }

func (lent) Commit(digest.Digest) error { return nil }
func (lent) Close() error               { return nil }

// Fetch brings a listed file into a target and not the store. Its time is that at a mirror, if one told it.
func (e *Engine) Fetch(ctx context.Context, l Listed, turn Turn, into Target) (got Copied, failure pool.Failure) {
	f := e.newListedFill(l, Target{lent{into.Draft}, into.Have})
	defer f.Release()
	e.Do(func(time.Time) { e.schedule(f, turn.wanted()) })
	if !background.Await(ctx, f.done) {
		e.step(schedule.Abandoned{File: f.id, Failure: errLeft})
		<-f.done
	}
	if modified := f.modified.Load(); modified != nil {
		got.Modified = *modified
	}
	if !f.failure.Failed() {
		got.Digest = f.sum
	}
	return got, f.failure
}

// A Copy is a file that comes whole from one mirror, into a target.
type Copy struct {
	Canvass
	Paths
	Digest digest.Digest // if it is known
	// Version is what the target was made for, and holds bytes of. A size that is negative is unknown.
	Version
}

// Copied is what has been brought into a target.
type Copied struct {
	Version
	Digest digest.Digest
}

// Copy carries out c.
func (e *Engine) Copy(ctx context.Context, c Copy, into Target) (Copied, pool.Failure) {
	algorithm := algorithmFor(c.Digest)
	s := &stream{Version: c.Version, hash: algorithm.New()}
	s.at, _ = io.Copy(s.hash, io.NewSectionReader(into, 0, max(min(into.Have.Prefix(), c.Size-1), 0))) // what cannot be read is fetched
	var copied Copied
	failure := e.Each(ctx, c.Canvass, func(endpoint *pool.Endpoint) pool.Failure {
		failure := e.copyFrom(ctx, &c, s, endpoint, into)
		copied = Copied{s.Version, algorithm.FromBytes(s.hash.Sum(nil))}
		if copied.Size = s.at; !failure.Failed() && !c.Digest.IsZero() && copied.Digest != c.Digest {
			s.restart(Version{})
			failure = errDigest
		}
		_ = into.Note(s.resumable(c.Version)) // without it the next run only fetches more
		return failure
	})
	return copied, failure
}

// resumable gives the bytes that a later run may keep, which knows them only as those of the expected version.
func (s *stream) resumable(expected Version) (have span.Set) {
	if s.Validator == expected.Validator && s.Mirror == expected.Mirror && s.Validator.Strong() != "" {
		have.Add(span.Span{To: s.at})
	}
	return have
}

func (e *Engine) copyFrom(ctx context.Context, c *Copy, s *stream, endpoint *pool.Endpoint, into Target) pool.Failure {
	errand := Errand{Source: c.Source, Endpoint: endpoint, Path: c.at(endpoint.Mirror), Wide: true}
	s.askRest(&errand)
	r, failure := e.Ask(ctx, errand)
	if failure.Failed() {
		return failure
	}
	defer r.Body.Close()
	switch {
	case r.Status != http.StatusOK:
		failure = s.judgeRest(&errand, r)
	case c.Size >= 0 && r.Length >= 0 && r.Length != c.Size:
		failure = ErrResized
	default:
		s.restart(VersionOf(r, endpoint.Mirror))
		_ = into.Note(nil) // the first write meets the same error
	}
	if failure.Failed() {
		return failure
	}
	noted := e.Clock.Now()
	err := s.drain(r.Body, func(p []byte, at int64) error {
		if now := e.Clock.Now(); now.Sub(noted) > noteEvery {
			noted, _ = now, into.Note(s.resumable(c.Version))
		}
		_, err := into.WriteAt(p, at)
		return err
	})
	switch {
	case err == nil && s.at < c.Size && r.Unframed:
		err = io.ErrUnexpectedEOF // a cut looks like the end
	case err == nil && c.Size >= 0 && s.at != c.Size:
		return ErrResized
	}
	return FailureOf(ctx, err)
}

// A Head is what a mirror says of a file without sending it.
type Head struct {
	Version
	From  *pool.Mirror
	Moved string // as in ports.Response
}

// Peek asks for a file's head, at the first mirror that has it.
func (e *Engine) Peek(ctx context.Context, c Canvass, paths Paths) (head Head, failure pool.Failure) {
	failure = e.Each(ctx, c, func(endpoint *pool.Endpoint) pool.Failure {
		// An answer that belongs to another request costs only a download, or one run's delay.
		r, failure := e.Ask(ctx, Errand{Source: c.Source, Endpoint: endpoint, Path: paths.at(endpoint.Mirror), Head: true, Checked: true, Wide: true})
		if !failure.Failed() {
			head = Head{VersionOf(r, endpoint.Mirror), endpoint.Mirror, r.Moved}
			head.Size = r.Total
			_ = r.Body.Close()
		}
		return failure
	})
	return head, failure
}
