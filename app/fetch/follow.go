package fetch

import (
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
		return File{}, diskFailure(err)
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

// Follow gives the verified file if that comes within patience, and else the growing one as soon as it has begun.
// A client does not ask again for a complete wrong body, and a cut costs it one of its few retries,
// so a fill that has been wrong once is not followed.
func (f *Fill) Follow(ctx context.Context, patience time.Duration) (File, pool.Failure) {
	elapsed, stop := background.After(f.engine.Clock, patience)
	defer stop()
	for wake := elapsed; ; {
		select {
		case <-f.done:
		case <-ctx.Done():
		case <-wake:
		}
		f.mu.Lock()
		meta, begun := f.meta, f.have.Prefix() > reserve && !f.troubled
		wake = f.changed.Next()
		f.mu.Unlock()
		switch {
		case ctx.Err() != nil || background.Done(f.done):
			return f.Verified(ctx)
		case begun:
			f.retain()
			return File{Meta: meta, Body: &follower{ctx, f, f.newCursor()}, Growing: true}, pool.Failure{}
		}
	}
}

// A follower reads a fill while it grows.
type follower struct {
	ctx    context.Context //nolint:containedctx // Read has no parameter for it
	fill   *Fill
	cursor *cursor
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
		select {
		case <-changed:
		case <-drip:
		case <-r.ctx.Done():
			return 0, r.ctx.Err()
		}
	}
}

// claim moves the cursor over the next bytes that may be sent. If there are none, it gives what to wait for.
func (r *follower) claim(most int64, drip bool) (at, n int64, changed <-chan struct{}, err error) {
	f, c := r.fill, r.cursor
	f.mu.Lock()
	defer f.mu.Unlock()
	end := f.have.Prefix()
	switch ended := background.Done(f.done); {
	case c.spoiled:
		return 0, 0, nil, errSpoiled
	case ended && f.failure.Failed():
		return 0, 0, nil, f.failure
	case ended && c.at == end:
		return 0, 0, nil, io.EOF
	case ended:
	case drip:
		end = min(end-1, c.at+1)
	default:
		end -= reserve
	}
	if n = min(end-c.at, most); n <= 0 {
		return 0, 0, f.changed.Next(), nil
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
	r.fill.dropCursor(r.cursor)
	r.fill.Release()
	return nil
}
