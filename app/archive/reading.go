package archive

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/predict"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

const (
	// quickIndex is an index that takes no longer to fetch and read than a few packages take without it.
	quickIndex = 1 << 20
	// shelfLife keeps an index's packages from when a client fetches it until it asks for the first of them.
	shelfLife = time.Minute
)

// A purpose says what a reading is for.
type purpose uint8

const (
	behind     purpose = iota // a table that no client waits for
	quickly                   // a table that is worth a client's wait
	collecting                // that, and the packages for guesses
)

// A reading turns one index into a table, behind the request path.
type reading struct {
	purpose
	index  catalog.Index
	done   chan struct{}
	finish func()
	shelf  predict.Shelf // set before done is closed
}

type readingKey struct {
	index    digest.Digest
	collects bool
}

// read starts to read an index, from the first of some variants that can be had, unless that is under way.
func (a *Archive) read(index catalog.Index, variants []*release.File, turn fetch.Turn, why purpose) *reading {
	key := readingKey{index.Variants[0].Digest, why == collecting}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, collects := range []bool{true, key.collects} {
		if r := a.readings[readingKey{key.index, collects}]; r != nil {
			return r
		}
	}
	r := &reading{purpose: why, index: index, done: make(chan struct{})}
	r.finish = sync.OnceFunc(func() { close(r.done) })
	a.readings[key] = r
	a.group.Go(func(ctx context.Context) {
		failure := a.readAny(ctx, r, variants, turn)
		r.finish()
		// A client that was refused one compression asks for the next. Other failures are not tried again at once.
		if final := failure.Cause == pool.Wrong || len(variants) == len(index.Variants) && !failure.Passing(); failure.Failed() && final {
			background.Sleep(ctx, a.Engine.Clock, a.Engine.K.Confirmed)
		} else if len(r.shelf.Packages) > 0 {
			background.Sleep(ctx, a.Engine.Clock, shelfLife)
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.readings, key)
	})
	return r
}

func (a *Archive) readAny(ctx context.Context, r *reading, variants []*release.File, turn fetch.Turn) (failure pool.Failure) {
	index := r.index
	for _, variant := range variants {
		if a.tables.get(a.key(variant.Digest)) != nil && r.purpose != collecting {
			a.republish()
			return pool.Failure{}
		}
		if release.IsAlpine(index.Suite) {
			scanned, err := catalog.ScanAlpine(index.Body.File, r.purpose == collecting)
			return a.shelve(r, variant, scanned, err)
		}
		var file fetch.File
		if file, failure = a.fetchFirst(ctx, a.indexAttempts(index.Suite, index.Body, variant, a.seed), turn); !failure.Failed() {
			defer file.Body.Close()
			scanned, err := a.scan(ctx, variant.Name, file.Body, r.purpose == collecting)
			return a.shelve(r, variant, scanned, err)
		}
		if !failure.Lacks() {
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
		}
		if !failure.Failed() || failure.Cause == pool.Withdrawn {
			break
		}
	}
	return file, failure
}

// shelve puts a new table to use, and only then on the disk.
func (a *Archive) shelve(r *reading, variant *release.File, scanned catalog.Scanned, err error) pool.Failure {
	if errors.Is(err, context.Canceled) {
		return pool.Failf(pool.Withdrawn, "%v", err)
	}
	if err != nil {
		a.Log.Warn("cannot read an index; its packages come whole from one mirror",
			"archive", a.set().Name, "index", r.index.Suite.Dir().Join(variant.Name).Shown(), "cause", err)
		return pool.Failf(pool.Wrong, "%v", err)
	}
	r.shelf.Root, _ = release.SuiteOf(r.index.Suite)
	r.shelf.Packages = scanned.Packages
	if key := a.key(variant.Digest); a.tables.get(key) == nil {
		a.tables.put(key, scanned.Table)
		a.republish()
		r.finish()
		a.tables.save(key, scanned.Table)
	}
	a.republish()
	return pool.Failure{}
}

func (a *Archive) republish() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.publish()
}

// scan reads a Packages or Sources file. Few run at once, as each takes a processor and its decompressor's memory.
func (r *Registry) scan(ctx context.Context, name route.Path, compressed io.Reader, collect bool) (catalog.Scanned, error) {
	select {
	case r.scanners <- struct{}{}:
		defer func() { <-r.scanners }()
	case <-ctx.Done():
		return catalog.Scanned{}, ctx.Err()
	}
	_, ending, _ := catalog.SplitIndex(name)
	plain, err := r.Decompress(ending, untilDone{ctx, compressed})
	if err != nil {
		return catalog.Scanned{}, err
	}
	scanned, err := catalog.Scan(plain, collect)
	return scanned, errors.Join(err, plain.Close())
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
func (r *Request) readPassing(body *release.Body, file *release.File) {
	a, why := r.Archive, quickly
	if index, unread := a.known().UnreadIndex(body, file); unread {
		if !r.Pipelines && a.learns() {
			why = collecting
		}
		a.read(index, []*release.File{file}, r.Turn, why)
	}
}

// awaitQuick waits for the readings under way that are worth it.
func (a *Archive) awaitQuick(ctx context.Context) {
	a.mu.Lock()
	readings := slices.Collect(maps.Values(a.readings))
	a.mu.Unlock()
	for _, r := range readings {
		if r.purpose != behind {
			background.Await(ctx, r.done)
		}
	}
}

// stored gives the variants of an index that are at hand.
func (a *Archive) stored(index catalog.Index) []*release.File {
	return slices.DeleteFunc(slices.Clone(index.Variants), func(f *release.File) bool {
		return !release.IsAlpine(index.Suite) && !a.Engine.Store.Has(a.key(f.Digest))
	})
}

// readImplied reads the indexes that a client has and did not show. Unless it is patient, the packages of a large one are unlisted meanwhile.
func (a *Archive) readImplied(indexes []catalog.Index, turn fetch.Turn, patient bool) {
	for _, index := range indexes {
		switch stored := a.stored(index); {
		case len(stored) > 0:
			a.read(index, stored, turn, quickly)
		case a.slow():
		case patient, index.Variants[0].Size <= quickIndex:
			a.read(index, index.Variants, turn, quickly)
		default:
			a.read(index, index.Variants, turn, behind)
		}
	}
}
