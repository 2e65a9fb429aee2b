package archive

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/release"
)

// quickIndex is an index that takes no longer to fetch and read than a few packages take without it.
const quickIndex = 1 << 20

// A reading turns one index into a table, behind the request path.
type reading struct {
	done  chan struct{}
	quick bool      // it is worth a client's wait
	ended time.Time // if it failed, it is not tried again at once
}

// read starts to read an index, from the first of some variants that can be had, unless that is under way.
func (a *Archive) read(index catalog.Index, variants []*release.File, turn fetch.Turn, quick bool) *reading {
	id := index.Variants[0].Digest
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.Engine.Clock.Now()
	maps.DeleteFunc(a.readings, func(_ digest.Digest, r *reading) bool {
		return background.Done(r.done) && now.Sub(r.ended) > a.Engine.K.Confirmed
	})
	if r := a.readings[id]; r != nil {
		return r
	}
	r := &reading{done: make(chan struct{}), quick: quick}
	a.readings[id] = r
	a.group.Go(func(ctx context.Context) {
		failure := a.readAny(ctx, index, variants, turn, r)
		a.mu.Lock()
		defer a.mu.Unlock()
		if !background.Done(r.done) {
			close(r.done)
		}
		// A client that was refused one compression asks for the next.
		if r.ended = a.Engine.Clock.Now(); !failure.Failed() || failure.Cause != pool.Wrong && len(variants) < len(index.Variants) || failure.Passing() {
			delete(a.readings, id)
		}
	})
	return r
}

func (a *Archive) readAny(ctx context.Context, index catalog.Index, variants []*release.File, turn fetch.Turn, r *reading) (failure pool.Failure) {
	for _, variant := range variants {
		if a.tables.get(a.key(variant.Digest)) != nil {
			a.republish(r)
			return pool.Failure{}
		}
		var file fetch.File
		if file, failure = a.fetchFirst(ctx, a.indexAttempts(index.Suite, index.Body, variant, a.seed), turn); !failure.Failed() {
			return a.tabulate(ctx, file, index, variant, r)
		}
		if failure.Cause != pool.Missing && failure.Cause != pool.Denied {
			break
		}
	}
	return failure
}

// fetchFirst gives a listed file, verified, from the first attempt that has it.
func (a *Archive) fetchFirst(ctx context.Context, attempts []fetch.Listed, turn fetch.Turn) (file fetch.File, failure pool.Failure) {
	for _, attempt := range attempts {
		var fill *fetch.Fill
		if fill, _, failure = a.Engine.Want(attempt, turn.Now()); !failure.Failed() {
			file, failure = fill.Verified(ctx)
			fill.Release()
			turn.Read(attempt.Key())
		}
		if !failure.Failed() || failure.Cause == pool.Withdrawn {
			break
		}
	}
	return file, failure
}

func (a *Archive) tabulate(ctx context.Context, file fetch.File, index catalog.Index, variant *release.File, r *reading) pool.Failure {
	defer file.Body.Close()
	_, ending, _ := catalog.SplitIndex(variant.Name)
	table, _, err := a.scan(ctx, ending, file.Body)
	if ctx.Err() != nil {
		return fetch.FailureOf(ctx, ctx.Err())
	}
	if err != nil {
		a.Log.Warn("cannot read an index; its packages come whole from one mirror",
			"archive", a.set().Name, "index", index.Suite.Dir().Join(variant.Name).Shown(), "cause", err)
		return pool.Failf(pool.Wrong, "%v", err)
	}
	a.tables.put(a.key(variant.Digest), table)
	a.republish(r)
	a.tables.save(a.key(variant.Digest), table)
	a.republish(r)
	return pool.Failure{}
}

// republish shelves a new table, and lets those who wait for its reading go on.
func (a *Archive) republish(r *reading) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.publish()
	if !background.Done(r.done) {
		close(r.done)
	}
}

// scan reads an index. Few run at once, as each takes a processor and its decompressor's memory.
func (r *Registry) scan(ctx context.Context, ending string, compressed io.Reader) (table []byte, packages int, err error) {
	select {
	case r.scanners <- struct{}{}:
		defer func() { <-r.scanners }()
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	}
	plain, err := r.Decompress(ending, untilDone{ctx, compressed})
	if err != nil {
		return nil, 0, err
	}
	table, packages, err = catalog.Scan(plain)
	return table, packages, errors.Join(err, plain.Close())
}

// untilDone is a reader that fails once its context has ended.
type untilDone struct {
	ctx context.Context //nolint:containedctx // Read has no parameter for it
	io.Reader
}

func (r untilDone) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// readPassing reads an index that a client is fetching, unless it has a table.
func (a *Archive) readPassing(f *catalog.Finding, turn fetch.Turn) {
	if index, unread := a.known().UnreadIndex(f.Body, f.File); unread {
		a.read(index, []*release.File{f.File}, turn, true)
	}
}

// awaitQuick waits for the readings under way that are worth it.
func (a *Archive) awaitQuick(ctx context.Context) {
	a.mu.Lock()
	readings := slices.Collect(maps.Values(a.readings))
	a.mu.Unlock()
	for _, r := range readings {
		if r.quick {
			background.Await(ctx, r.done)
		}
	}
}

// readImplied reads the indexes that a client has and did not show. Until a large one is read, its packages are unlisted.
func (a *Archive) readImplied(indexes []catalog.Index, turn fetch.Turn) {
	for _, index := range indexes {
		stored := slices.DeleteFunc(slices.Clone(index.Variants), func(f *release.File) bool { return !a.Engine.Store.Has(a.key(f.Digest)) })
		if len(stored) > 0 {
			a.read(index, stored, turn, true)
		} else if !a.slow() {
			a.read(index, index.Variants, turn, index.Variants[0].Size <= quickIndex)
		}
	}
}
