package fetch

import (
	"cmp"
	"context"
	"errors"
	"hash"
	"hash/crc64"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/ports"
)

const (
	// noteEvery bounds what kill -9 loses of a download.
	noteEvery = 100 * time.Millisecond
	// mostFills is ten times the largest installs. Each fill holds a file descriptor.
	mostFills = 50_000
)

var errTooManyFills = pool.Failf(pool.Busy, "more than the limit of %d downloads are queued", mostFills)

// ErrNoRoom says that a file was not fetched ahead, and is to be wanted again at its turn.
var ErrNoRoom = pool.Failf(pool.Busy, "there is no room to read that far ahead")

// Listed is a file whose size and digest are known.
type Listed struct {
	*Source
	Origin *pool.Mirror
	Paths
	digest.Listing
	// Validator stands in for a digest that is not known, for Fetch from a sole origin: every answer must carry it.
	Validator pool.Validator
	Arch      string
	Changes   bool // as in schedule.Wanted
}

// Key is where the store keeps the file.
func (l Listed) Key() ports.Key { return l.KeyOf(l.Digest) }

// MetaOf describes a file by its digest, so that every daemon and every mirror's copy agree.
func MetaOf(l digest.Listing) Meta {
	return Meta{Size: l.Size, Modified: l.Digest.Time(), ETag: l.Digest.ETag()}
}

func (l Listed) fillKey() fillKey { return fillKey{set: l.Set, key: l.Key(), size: l.Size} }

// A listedFill is a fill that the scheduler drives.
type listedFill struct {
	*Fill
	Listed

	hashing sync.Mutex
	hash    hash.Hash
	hashed  *cursor
	sum     digest.Digest // at the last check
	noted   time.Time
	right   atomic.Bool // its digest has been checked

	modified   atomic.Pointer[time.Time] // as the first mirror to answer has it
	recalled   atomic.Int64              // bytes from the fleet's bucket
	stopRecall context.CancelFunc        // nil: the bucket was not asked
}

// Want fetches a listed file, or joins its fill. It does not wait for the network.
func (e *Engine) Want(l Listed, turn Turn) (*Fill, event.Cache, pool.Failure) {
	e.opening.Lock()
	defer e.opening.Unlock()
	if !turn.hold(l.Key(), l.Size) {
		return nil, "", ErrNoRoom
	}
	wanted := turn.wanted()
	switch f, queued := e.join(l, wanted); {
	case f != nil:
		return f, event.Tail, pool.Failure{}
	case e.Store.Has(l.Key()):
		f = e.newFill(MetaOf(l.Listing))
		f.stored = l.Key()
		f.end(pool.Failure{})
		return f, event.Hit, pool.Failure{}
	case e.Offline:
		return nil, "", ErrOffline
	case queued >= mostFills:
		return nil, "", errTooManyFills
	}
	f, failure := e.start(l, wanted)
	return f, event.Miss, failure
}

func (e *Engine) join(l Listed, wanted schedule.Wanted) (f *Fill, queued int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if f = e.fills[l.fillKey()]; f != nil {
		f.retain()
		wanted.File = f.id
		e.stepLocked(wanted)
	}
	return f, len(e.fills)
}

func (e *Engine) start(l Listed, wanted schedule.Wanted) (*Fill, pool.Failure) {
	draft, have, err := e.Store.Resume(l.Key(), l.Size)
	if err != nil {
		return nil, DiskFailure(err)
	}
	f := e.newListedFill(l, Target{draft, have})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.fills[l.fillKey()] = f.Fill
	if wanted.Withheld = len(have) == 0 && l.Size > 0 && e.Fleet.Shares(l.Key()); wanted.Withheld {
		e.startRecall(f)
	}
	e.schedule(f, wanted)
	return f.Fill, pool.Failure{}
}

// newListedFill gives a fill with two users: the caller and the scheduler.
func (e *Engine) newListedFill(l Listed, into Target) *listedFill {
	f := &listedFill{Fill: e.newFill(MetaOf(l.Listing)), Listed: l, hash: algorithmFor(l.Digest).New(), noted: e.Clock.Now()}
	f.draft, f.have, f.hashed, f.users = into.Draft, into.Have, f.newCursor(), 2
	if len(f.have) == 0 && l.Size >= e.K.StreamFrom {
		f.trusted.Store(l.Size)
	}
	return f
}

// schedule hands a new fill to the scheduler. The caller holds e.mu.
func (e *Engine) schedule(f *listedFill, wanted schedule.Wanted) {
	wanted.File, wanted.Set, wanted.Origin = f.id, f.Set, f.Origin
	wanted.Size, wanted.Arch, wanted.Changes = f.Size, f.Arch, f.Changes
	if !wanted.Withheld {
		wanted.Have = slices.Clone(f.have)
	}
	e.files[f.id] = f
	e.LookUp(f.Set, f.Origin)
	e.stepLocked(wanted)
}

func (e *Engine) send(c schedule.Send) {
	f := e.files[c.File]
	m := c.Endpoint.Mirror
	request := ports.Fetch{Line: lineOf(c.Endpoint, c.Slot), Path: f.at(m), Extra: f.header(m, nil), Alone: c.Alone}
	if c.Range.Len() < f.Size {
		request.Range = c.Range
	}
	if !c.Proven {
		f.doubt(c.Range.From)
	}
	ctx, exchange := e.open(c.Transfer, request)
	e.group.Go(func(context.Context) { e.end(c.Transfer, e.receive(ctx, f, c, exchange)) })
}

func (e *Engine) receive(ctx context.Context, f *listedFill, c schedule.Send, exchange ports.Exchange) pool.Failure {
	r, failure := e.await(ctx, c.Transfer, exchange)
	if failure.Status == http.StatusRequestedRangeNotSatisfiable {
		return pool.Failf(pool.Wrong, "its file is shorter than the size that is listed with the digest")
	}
	if failure.Failed() {
		return failure
	}
	defer r.Body.Close()
	if f.Digest.IsZero() && ValidatorOf(r) != f.Validator {
		return pool.Failf(pool.Wrong, "its file has changed")
	}
	head := schedule.Head{Ranged: r.Status == http.StatusPartialContent, Offset: r.Offset, Length: r.Length, Total: r.Total}
	if failure := head.Judge(c.Range, f.Size); failure.Failed() {
		return failure
	}
	if f.modified.Load() == nil {
		f.modified.Store(new(metaOf(r).Modified))
	}
	return failureOf(ctx, e.drain(r.Body, f, c), pool.Broken)
}

// drain writes a transfer's body into its fill.
func (e *Engine) drain(body io.Reader, f *listedFill, c schedule.Send) error {
	buffer := borrowBuffer()
	defer buffers.Put(buffer)
	for at := c.Range.From; ; {
		n, err := body.Read(buffer[:])
		if at+int64(n) > c.Range.To {
			return pool.Failf(pool.Wrong, "sent more bytes than are listed with the file's digest")
		}
		if n > 0 {
			e.keep(f, c.Transfer, buffer[:n], at)
		}
		switch at += int64(n); {
		case errors.Is(err, io.EOF) && at < c.Range.To:
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func (e *Engine) keep(f *listedFill, transfer schedule.TransferID, p []byte, at int64) {
	kept, err := f.write(p, at)
	if err != nil {
		e.step(schedule.Abandoned{File: f.id, Failure: DiskFailure(err)})
	}
	e.count(schedule.Received{Transfer: transfer, Bytes: int64(len(p)), Kept: kept})
	// Hashing along with the download leaves little to do at its end. It must not keep this socket waiting for long.
	if len(kept) > 0 && f.hashing.TryLock() {
		defer f.hashing.Unlock()
		f.note(e.Clock.Now())
		_ = f.hashAhead(4*int64(len(p)) + bufferSize) // the check meets the same error
	}
}

func (f *listedFill) note(now time.Time) {
	if now.Sub(f.noted) < noteEvery {
		return
	}
	f.noted = now
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.complete {
		_ = f.draft.Note(f.have) // without it a restart only fetches more
	}
}

// hashAhead hashes up to so many of the bytes that follow those hashed, from the start if some were discarded.
func (f *listedFill) hashAhead(most int64) error {
	f.mu.Lock()
	c := f.hashed
	if c.spoiled {
		f.hash.Reset()
		*c = cursor{}
	}
	next := span.Span{From: c.at, To: min(f.have.Prefix(), c.at+most)}
	c.at = max(c.at, next.To)
	f.mu.Unlock()
	if next.Empty() {
		return nil
	}
	err := f.copySpan(f.hash, next)
	if err != nil {
		f.mu.Lock()
		c.spoiled = true
		f.mu.Unlock()
	}
	return err
}

// check compares a complete file with its digest, and stores it if it is right.
func (e *Engine) check(f *listedFill, c schedule.Check) {
	defer f.Release()
	f.hashing.Lock()
	defer f.hashing.Unlock()
	if err := f.hashAhead(f.Size); err != nil {
		e.step(schedule.Abandoned{File: f.id, Failure: DiskFailure(err)})
		return
	}
	checked, pieces := schedule.Checked{File: f.id}, c.IfWrong
	if f.sum = algorithmFor(f.Digest).FromBytes(f.hash.Sum(nil)); f.sum == f.Digest || f.Digest.IsZero() {
		checked.Right, pieces = true, c.IfRight
		f.right.Store(true)
		if f.draft.Commit(f.Digest) == nil {
			f.stored = f.Key()
		}
	}
	for _, piece := range pieces {
		sum := crc64.New(crc64.MakeTable(crc64.ISO))
		_ = f.copySpan(sum, piece) // it has just been read
		checked.Sums = append(checked.Sums, sum.Sum64())
	}
	e.step(checked)
}

func (e *Engine) finish(c schedule.Finish) {
	f := e.files[c.File]
	delete(e.files, c.File)
	if e.fills[f.fillKey()] == f.Fill {
		delete(e.fills, f.fillKey())
	}
	if !f.right.Load() {
		// Only the digest makes a success, whatever else has gone wrong.
		c.Failure = cmp.Or(c.Failure, errDigest)
		f.mu.Lock()
		if c.Failure.Cause == pool.Wrong || c.Failure.Cause == pool.Local {
			f.have = nil
		}
		_ = f.draft.Note(f.have)
		f.mu.Unlock()
	}
	e.share(f, c)
	f.end(c.Failure)
	f.Release()
	if c.Report != nil {
		f.Label(&c.Report.Common, f.Path)
		e.Events.Record(c.Report)
	}
}
