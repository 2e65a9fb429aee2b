package replicate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
	"aptriever/ports"
)

// A staged file is complete and checked, in a draft.
type staged struct {
	replica.Receipt
	draft digest.Digest
}

// A place is where upstream has a file.
type place struct {
	fetch.Canvass
	fetch.Paths
	name    replica.Name // upstream's for it
	changes bool         // as in fetch.Listed
}

func (r *run) placeOf(name replica.Name) place {
	return place{Canvass: r.origin.Canvass, Path: name.Path(), name: name}
}

// A countedDraft shows how a file grows.
type countedDraft struct {
	ports.Draft
	add func(bytes int)
}

func (d countedDraft) WriteAt(p []byte, at int64) (int, error) {
	d.add(len(p))
	return d.Draft.WriteAt(p, at)
}

// stage has a draft filled, and commits it.
func (r *run) stage(f replica.Receipt, fill func(fetch.Target) (replica.Receipt, pool.Failure)) (staged, pool.Failure) {
	s := staged{draft: f.DraftID()}
	draft, have, err := r.Folder.Draft(s.draft, f.Size)
	if errors.Is(err, ports.ErrInUse) {
		return s, pool.Failf(pool.Busy, "another aptriever is fetching it")
	} else if err != nil {
		return s, fetch.DiskFailure(err)
	}
	defer draft.Close()
	add, end := r.Begin(f.Name, f.Size)
	defer end()
	add(int(have.Len()))
	var failure pool.Failure
	if s.Receipt, failure = fill(fetch.Target{Draft: countedDraft{draft, add}, Have: have}); failure.Failed() {
		return s, failure
	}
	if err := draft.Commit(s.Digest); err != nil {
		return s, fetch.DiskFailure(err)
	}
	s.Modified = cmp.Or(s.Modified, r.now())
	return s, pool.Failure{}
}

// fetchListed stages a file whose size is known, in ranges.
func (r *run) fetchListed(ctx context.Context, f replica.Receipt, from place, turn fetch.Turn) (staged, pool.Failure) {
	return r.stage(f, func(into fetch.Target) (replica.Receipt, pool.Failure) {
		asksNobody := into.Have.Len() == f.Size
		got, failure := r.Engine.Fetch(ctx, fetch.Listed{
			Source: from.Source, Origin: from.Origin, Paths: from.Paths, Digest: f.Digest, Size: f.Size,
			Validator: f.Validator(), Arch: from.Arch, Changes: from.changes,
		}, turn, into)
		f.Digest, f.Modified = got.Digest, got.Modified
		if asksNobody && !failure.Failed() {
			f.Modified = r.timeAt(ctx, from)
		}
		return f, failure
	})
}

// timeAt gives a file's time upstream, or none.
func (r *run) timeAt(ctx context.Context, at place) time.Time {
	v, _ := r.Engine.Peek(ctx, at.Canvass, at.Paths)
	return v.Modified
}

// fetchWhole stages a file from one mirror. One that has changed since the survey is taken as it is now.
func (r *run) fetchWhole(ctx context.Context, f replica.Receipt, from place) (staged, pool.Failure) {
	s, failure := r.copyVersion(ctx, f, from, false)
	if failure == fetch.ErrResized {
		return r.copyVersion(ctx, replica.Receipt{Name: f.Name, Size: -1, Digest: f.Digest}, from, true)
	}
	return s, failure
}

func (r *run) copyVersion(ctx context.Context, f replica.Receipt, from place, resized bool) (staged, pool.Failure) {
	expected := fetch.Version{Size: f.Size, Modified: f.Modified, ETag: f.ETag, Mirror: from.Origin.Shown()}
	expected.Validator = f.Validator()
	return r.stage(f, func(into fetch.Target) (replica.Receipt, pool.Failure) {
		copied, failure := r.Engine.Copy(ctx, fetch.Copy{Canvass: from.Canvass, Paths: from.Paths, Digest: f.Digest, Version: expected}, into)
		content := io.NewSectionReader(into, 0, copied.Size)
		err := cmp.Or(replica.CheckType(from.name, copied.Type, resized), replica.CheckContent(from.name, copied.Type, content))
		if !failure.Failed() && f.Digest.IsZero() && err != nil {
			_ = into.Note(nil) // a draft that stays is not taken without its validator
			failure = pool.Failf(pool.Wrong, "%v", err)
		}
		receipt := receiptOf(f.Name, copied.Version)
		receipt.Digest = copied.Digest
		return receipt, failure
	})
}

func receiptOf(name replica.Name, v fetch.Version) replica.Receipt {
	r := replica.Receipt{Name: name, Size: v.Size, Modified: v.Modified, ETag: v.ETag}
	if v.Validator == (pool.Validator{}) && !v.Modified.IsZero() {
		r.ETag = replica.Unsettled
	}
	return r
}

// A glimpse is what a file's head shows.
type glimpse struct {
	replica.Receipt
	isFolder bool
	mirror   *pool.Mirror // nil: the server refuses HEAD, and all is unknown
}

// peek learns what it can of a file that has no digest.
func (r *run) peek(ctx context.Context, name replica.Name, at place) (glimpse, error) {
	v, failure := r.Engine.Peek(ctx, at.Canvass, at.Paths)
	switch unknown := (glimpse{Name: name, Size: -1}); {
	case failure.Status != 0 && failure.Cause != pool.Missing:
		return unknown, nil
	case failure.Failed():
		return unknown, failure
	case replica.IsFolder(at.name, v.Moved):
		return glimpse{isFolder: true}, nil
	}
	return glimpse{Receipt: receiptOf(name, v.Version), mirror: v.From}, replica.CheckType(at.name, v.Type, v.Moved != "")
}

// read has the first mirror's answer that use accepts. It is for what lists other files.
func (r *run) read(ctx context.Context, request func(*pool.Mirror) fetch.Errand, use func(*ports.Response, *pool.Mirror, []byte) error) error {
	failure := r.Engine.Each(ctx, r.origin.Canvass, func(endpoint *pool.Endpoint) pool.Failure {
		errand := request(endpoint.Mirror)
		errand.Source, errand.Endpoint, errand.Wide = r.origin.Source, endpoint, true
		response, failure := r.Engine.Ask(ctx, errand)
		if failure.Failed() {
			return failure
		}
		defer response.Body.Close()
		body, err := io.ReadAll(io.LimitReader(response.Body, replica.MaxManifest+1))
		if err != nil {
			return fetch.FailureOf(ctx, err)
		}
		if len(body) > replica.MaxManifest {
			return pool.Failf(pool.Wrong, "it is larger than the limit of %d MiB", replica.MaxManifest>>20)
		}
		if err := use(response, endpoint.Mirror, body); err != nil {
			return pool.Failf(pool.Wrong, "%v", err)
		}
		return pool.Failure{}
	})
	if failure.Failed() {
		return failure
	}
	return nil
}

// plain is what most kinds of upstream have in common.
type plain struct{ *run }

func (p plain) obtain(ctx context.Context, f replica.File, turn fetch.Turn) (staged, pool.Failure) {
	if f.Digest.IsZero() {
		return p.fetchWhole(ctx, f.Receipt, p.placeOf(f.Name))
	}
	return p.fetchListed(ctx, f.Receipt, p.placeOf(f.Name), turn)
}

func (p plain) lacks(f replica.File, failure pool.Failure) { p.fail(f.Name, f.ListedBy, failure) }

func (plain) publish(context.Context) (disposes bool) { return true }
