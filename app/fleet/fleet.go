// Package fleet shares files with other daemons through a bucket, which it neither trusts nor depends on.
package fleet

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"sync"

	"aptriever/app/background"
	"aptriever/domain/digest"
	"aptriever/domain/share"
	"aptriever/ports"
)

var errSlow = errors.New("it is silent, or slower than mirrors are")

// A Fleet is this daemon's use of the bucket. A nil one shares nothing.
type Fleet struct {
	bucket  ports.Bucket
	store   ports.Store
	clock   ports.Clock
	group   *background.Group
	slots   chan struct{}
	uploads chan ports.Key
	reading background.Trouble
	writing background.Trouble

	mu     sync.Mutex
	health share.Health
}

// New joins a fleet. It contacts nobody.
func New(bucket ports.Bucket, store ports.Store, clock ports.Clock, log *slog.Logger) *Fleet {
	f := &Fleet{
		bucket: bucket, store: store, clock: clock, group: background.NewGroup(),
		slots: make(chan struct{}, share.Width), uploads: make(chan ports.Key, mostUploads),
		reading: background.Trouble{Log: log, Starts: "cannot read shared_store; files come from mirrors", Ends: "shared_store answers again"},
		writing: background.Trouble{Log: log, Starts: "cannot write to shared_store", Ends: "shared_store is written again"},
	}
	for range uploaders {
		f.group.Go(f.upload)
	}
	return f
}

// Close gives up the uploads that are left.
func (f *Fleet) Close() { f.group.Close() }

// Up reports whether there is a bucket that is worth a client's wait.
func (f *Fleet) Up() bool {
	if f == nil {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.health.Up()
}

// Troubles reports whether the latest read and the latest write have failed.
func (f *Fleet) Troubles() (reading, writing bool) { return f.reading.On(), f.writing.On() }

// Shares reports whether the bucket may have a file. What needs credentials stays on its node.
func (f *Fleet) Shares(key ports.Key) bool { return key.Space == "" && f.Up() }

// Recall writes as much of a file as the bucket delivers in good time. The caller must check it.
func (f *Fleet) Recall(ctx context.Context, l digest.Listing, to io.Writer) {
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-ctx.Done():
		return
	}
	f.ask(ctx, func(ctx context.Context, w *watch) error {
		body, size, err := f.bucket.Get(ctx, l.Digest)
		if err != nil {
			return err
		}
		defer body.Close()
		if size != l.Size {
			return fs.ErrNotExist
		}
		if _, err = io.CopyN(io.MultiWriter(w, to), body, size); err == nil {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.health.Delivered()
		}
		return err
	})
}

// Marks gives what any node has marked under a topic, or nothing if the bucket is slow to say.
func (f *Fleet) Marks(ctx context.Context, topic string, most int) (texts []string) {
	f.ask(ctx, func(ctx context.Context, _ *watch) (err error) {
		texts, err = f.bucket.Marks(ctx, topic, most)
		return err
	})
	return texts
}

// ask makes a call that clients wait for, unless the bucket is down.
func (f *Fleet) ask(ctx context.Context, call func(context.Context, *watch) error) {
	if !f.Up() {
		return
	}
	if err := f.watched(ctx, call); err != nil && ctx.Err() == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.health.Failed() {
			f.reading.Report(err)
			f.group.Go(f.awaitRecovery)
		}
	}
}

// awaitRecovery probes the bucket, so that no client has to.
func (f *Fleet) awaitRecovery(ctx context.Context) {
	probe := func(ctx context.Context, _ *watch) error {
		_, err := f.bucket.Marks(ctx, "probe", 1)
		return err
	}
	for background.Sleep(ctx, f.clock, f.rest()) {
		if f.watched(ctx, probe) == nil {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.health.Answered()
			f.reading.Report(nil)
			return
		}
	}
}
