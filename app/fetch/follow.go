package fetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"aptriever/app/background"
	"aptriever/domain/pool"
)

// reserve is how many bytes a follower stays behind. They are the tail that waits for the
// digest, and they keep a client alive through a dropout, dripped one at a time.
const reserve = 64

var errSpoiled = errors.New("some of the bytes that were sent came from a mirror under suspicion")

// A File is an open file for one client, who must close its Body.
type File struct {
	Meta
	Body    io.ReadSeekCloser
	Growing bool // not verified yet. It cannot seek, and it ends in an error if it turns out wrong
}

// InMemory makes a file of some bytes.
func InMemory(data []byte, meta Meta) File {
	meta.Size = int64(len(data))
	return File{Meta: meta, Body: bytesBody{bytes.NewReader(data)}}
}

type bytesBody struct{ *bytes.Reader }

func (bytesBody) Close() error { return nil }

// Verified waits for the end of the fill, and opens the file.
func (f *Fill) Verified(ctx context.Context) (File, pool.Failure) {
	if !background.Await(ctx, f.done) {
		return File{}, errLeft
	}
	if f.failure.Failed() {
		return File{}, f.failure
	}
	blob, err := f.engine.Store.Open(f.stored)
	switch {
	case err == nil:
		return File{Meta: f.meta, Body: blob.File}, pool.Failure{}
	case f.draft == nil:
		return File{}, DiskFailure(err)
	}
	f.retain()
	return File{Meta: f.meta, Body: draftReader{io.NewSectionReader(f.draft, 0, f.meta.Size), f}}, pool.Failure{}
}

type draftReader struct {
	*io.SectionReader
	fill *Fill
}

func (r draftReader) Close() error {
	r.fill.Release()
	return nil
}

// Follow gives the file as soon as some of it may be sent: the verified one, or else the growing one.
//
// A cut costs a client one of its few retries. So for as long as its patience lasts it gets only bytes
// from mirrors that have proved themselves, and a fill that has been wrong once is not followed at all.
func (f *Fill) Follow(ctx context.Context, patience time.Duration) (File, pool.Failure) {
	r := &follower{ctx: ctx, fill: f}
	r.patience, r.stop = background.After(f.engine.Clock, patience)
	for ctx.Err() == nil && !background.Done(f.done) {
		f.mu.Lock()
		meta, begun, changed := f.meta, r.sendable() > reserve && !f.troubled, r.changes()
		f.mu.Unlock()
		if begun {
			f.retain()
			r.cursor = f.newCursor()
			return File{Meta: meta, Body: r, Growing: true}, pool.Failure{}
		}
		r.wait(changed, nil)
	}
	r.stop()
	return f.Verified(ctx)
}

// A follower reads a fill while it grows.
type follower struct {
	ctx      context.Context //nolint:containedctx // Read has no parameter for it
	fill     *Fill
	cursor   *cursor
	patience <-chan struct{} // nil once it has run out
	stop     func() bool
}

// sendable gives how many of the file's first bytes the client may have. The caller holds the fill's lock.
func (r *follower) sendable() int64 {
	if r.patience != nil {
		return min(r.fill.have.Prefix(), r.fill.trusted.Load())
	}
	return r.fill.have.Prefix()
}

// changes gives a channel that is closed when more may be sendable. The caller holds the fill's lock.
func (r *follower) changes() <-chan struct{} {
	if r.patience != nil && r.fill.trusted.Load() <= r.fill.have.Prefix() {
		return r.fill.done
	}
	return r.fill.changed.Next()
}

func (r *follower) wait(changed, drip <-chan struct{}) {
	select {
	case <-r.patience:
		r.patience = nil
	case <-changed:
	case <-drip:
	case <-r.fill.done:
	case <-r.ctx.Done():
	}
}

func (r *follower) Read(p []byte) (int, error) {
	var drip <-chan struct{}
	for {
		at, n, changed, err := r.claim(int64(len(p)), background.Done(drip))
		if err != nil {
			return 0, err
		}
		if n > 0 {
			return r.fill.draft.ReadAt(p[:n], at)
		}
		if drip == nil || background.Done(drip) {
			elapsed, stop := background.After(r.fill.engine.Clock, r.fill.engine.K.Drip)
			defer stop()
			drip = elapsed
		}
		if r.wait(changed, drip); r.ctx.Err() != nil {
			return 0, r.ctx.Err()
		}
	}
}

// claim moves the cursor over the next bytes that may be sent. If there are none, it gives what to wait for.
func (r *follower) claim(most int64, drip bool) (at, n int64, changed <-chan struct{}, err error) {
	f, c := r.fill, r.cursor
	f.mu.Lock()
	defer f.mu.Unlock()
	end := r.sendable()
	switch ended := background.Done(f.done); {
	case c.spoiled:
		return 0, 0, nil, errSpoiled
	case ended && f.failure.Failed():
		return 0, 0, nil, f.failure
	case ended && c.at == f.meta.Size:
		return 0, 0, nil, io.EOF
	case ended:
		end = f.meta.Size
	case drip:
		end = min(end-1, c.at+1)
	default:
		end -= reserve
	}
	if n = min(end-c.at, most); n <= 0 {
		return 0, 0, r.changes(), nil
	}
	c.at += n
	return c.at - n, n, nil, nil
}

func (*follower) Seek(offset int64, whence int) (int64, error) { return onlyStart(offset, whence) }

// onlyStart is Seek for what is read once, from its start.
func onlyStart(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	return 0, nil
}

func (r *follower) Close() error {
	r.stop()
	r.fill.dropCursor(r.cursor)
	r.fill.Release()
	return nil
}
