package fleet_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/adapters/sysclock"
	"aptriever/app/fleet"
	"aptriever/domain/digest"
	"aptriever/domain/share"
	"aptriever/ports"
)

const text = "some bytes"

var listing = digest.Listing{Digest: digest.SHA256.Of([]byte(text)), Size: int64(len(text))}

// A moodyBucket has one file, and hangs when it is told to.
type moodyBucket struct {
	ports.Bucket
	hangs atomic.Bool
}

func (b *moodyBucket) wait(ctx context.Context) error {
	if b.hangs.Load() {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (b *moodyBucket) Get(ctx context.Context, d digest.Digest) (io.ReadCloser, int64, error) {
	if d != listing.Digest {
		return nil, 0, fs.ErrNotExist
	}
	return io.NopCloser(strings.NewReader(text)), listing.Size, b.wait(ctx)
}

func (b *moodyBucket) Marks(ctx context.Context, _ string, _ int) ([]string, error) {
	return nil, b.wait(ctx)
}

func recall(t *testing.T, f *fleet.Fleet, l digest.Listing) (string, time.Duration) {
	t.Helper()
	var got bytes.Buffer
	began := time.Now()
	f.Recall(t.Context(), l, &got)
	return got.String(), time.Since(began)
}

func TestAHungBucketIsWaitedForOnceAndFoundAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := &moodyBucket{}
		f := fleet.New(bucket, nil, sysclock.Clock{}, slog.New(slog.DiscardHandler))
		defer f.Close()
		bucket.hangs.Store(true)
		for _, want := range []time.Duration{share.Patience, 0, 0} {
			if got, waited := recall(t, f, listing); got != "" || waited != want {
				t.Errorf("got %q after %v, not nothing after %v", got, waited, want)
			}
			time.Sleep(time.Minute)
		}
		bucket.hangs.Store(false)
		time.Sleep(3 * time.Minute)
		if got, _ := recall(t, f, listing); got != text {
			t.Errorf("after the outage: %q", got)
		}
	})
}

func TestWhatTheBucketLacksIsNoOutage(t *testing.T) {
	f := fleet.New(&moodyBucket{}, nil, sysclock.Clock{}, slog.New(slog.DiscardHandler))
	defer f.Close()
	for _, l := range []digest.Listing{{Digest: digest.SHA256.Of(nil), Size: 1}, {Digest: listing.Digest, Size: 1}} {
		if got, _ := recall(t, f, l); got != "" || !f.Up() {
			t.Errorf("got %q, and it is up: %v", got, f.Up())
		}
	}
	if f.Shares(ports.Key{Space: "ab", Digest: listing.Digest}) {
		t.Error("a private file is shared")
	}
}
