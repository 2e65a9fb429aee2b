package fetch_test

import (
	"bytes"
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/event"
	"aptriever/domain/pool"
)

func TestClientsShareOneFillAndThenHit(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = 500
		first, miss := l.want()
		second, tail := l.want()
		close(l.mirror.opened)
		l.expect(first.Verified(t.Context()))
		l.expect(second.Verified(t.Context()))
		if _, hit := l.want(); miss != event.Miss || tail != event.Tail || hit != event.Hit || l.mirror.sent.Load() != 1000 {
			t.Errorf("they were a %s, a %s and a %s, for %d bytes", miss, tail, hit, l.mirror.sent.Load())
		}
	})
}

func TestAFollowerKeepsAReserveAndDripsItInADropout(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = 500
		fill, _ := l.want()
		file, failure := fill.Follow(t.Context(), time.Second)
		if !file.Growing {
			t.Fatalf("the file is not growing: %v", failure)
		}
		defer file.Body.Close()
		got, at := make([]byte, 1000), 0
		for i, want := range []int{500 - 64, 1, 1, 1} {
			began := time.Now()
			n, err := file.Body.Read(got[at:])
			if at += n; n != want || err != nil || time.Since(began) != time.Duration(min(i, 1))*l.K.Drip {
				t.Fatalf("read %d gave %d bytes after %s: %v", i+1, n, time.Since(began), err)
			}
		}
		close(l.mirror.opened)
		if _, err := io.ReadFull(file.Body, got[at:]); err != nil || !bytes.Equal(got, l.file) {
			t.Errorf("the file is not whole: %v", err)
		}
	})
}

func TestAFollowerOfWrongBytesIsCutBeforeTheEnd(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = 999
		l.mirror.file[0]++
		fill, _ := l.want()
		file, failure := fill.Follow(t.Context(), time.Second)
		time.AfterFunc(time.Second, func() { close(l.mirror.opened) })
		if got, err := read(file, failure); len(got) == 0 || len(got) >= 1000 || err == nil {
			t.Errorf("it got %d bytes and %v", len(got), err)
		}
		if _, failure = fill.Verified(t.Context()); failure.Cause != pool.Wrong || l.Store.Has(l.listed().Key()) {
			t.Errorf("the fill ended as %q", failure.Cause)
		}
	})
}

func TestAFollowerLeavesWithoutStoppingTheFill(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = 500
		fill, _ := l.want()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		if _, err := read(fill.Follow(ctx, time.Second)); err == nil {
			t.Error("the body ended well")
		}
		close(l.mirror.opened)
		l.expect(fill.Verified(t.Context()))
	})
}

func TestCloseEndsAFillAndTheNextRunResumesIt(t *testing.T) {
	const size = 1 << 20
	inLab(t, size, func(t *testing.T, l *lab) {
		l.mirror.dropout = size/2 + 1
		fill, _, _ := l.Want(l.listed(), l.Prefetch())
		time.Sleep(time.Second) // on the fake clock
		before := l.mirror.sent.Load()
		l.Close()
		if _, failure := fill.Verified(t.Context()); failure.Cause != pool.Withdrawn || l.mirror.underWay.Load() > 0 {
			t.Fatalf("it ended as %q, with %d requests open", failure.Cause, l.mirror.underWay.Load())
		}
		fill.Release()
		close(l.mirror.opened)
		l.start()
		fill, _ = l.want()
		l.expect(fill.Verified(t.Context()))
		if again := l.mirror.sent.Load() - size; before < size/2 || again > 64<<10 {
			t.Errorf("of %d bytes, %d were fetched again", before, again)
		}
	})
}

func TestADiskThatFillsEndsTheFillAndTheFilePassesThrough(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = 500
		fill, _ := l.want()
		synctest.Wait()
		l.disk.full.Store(true)
		close(l.mirror.opened)
		if _, failure := fill.Verified(t.Context()); failure.Cause != pool.Local || l.Store.Has(l.listed().Key()) {
			t.Fatalf("the fill ended as %q", failure.Cause)
		}
		l.expect(l.Relay(t.Context(), fetch.Relay{Canvass: l.canvass(), Path: "a.deb", Listing: l.listed().Listing}))
	})
}

func TestARelayOfWrongBytesDoesNotComplete(t *testing.T) {
	inLab(t, 100_000, func(t *testing.T, l *lab) {
		l.mirror.file[0]++
		got, err := read(l.Relay(t.Context(), fetch.Relay{Canvass: l.canvass(), Path: "a.deb", Listing: l.listed().Listing}))
		if len(got) >= len(l.file) || err == nil {
			t.Errorf("it gave %d bytes and %v", len(got), err)
		}
	})
}

func TestAnUnlistedFileIsServedAgainOnlyOnceConfirmed(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		for i, confirmed := range []bool{false, true, false} {
			if i == 2 {
				l.file[0]++
				l.mirror.file[0]++
			}
			fill := l.download()
			if l.expect(fill.Verified(t.Context())); fill.Confirmed() != confirmed {
				t.Errorf("download %d: confirmed is %t", i+1, fill.Confirmed())
			}
			fill.Release()
		}
	})
}

func TestAnUnlistedFileThatHasNotBegunLeavesWithItsClient(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = -1
		fill := l.download()
		synctest.Wait()
		fill.Release()
		synctest.Wait()
		if _, queued := l.Fills(); queued > 0 || l.mirror.underWay.Load() > 0 {
			t.Error("it is still wanted")
		}
	})
}

func TestCloseEndsAnUnlistedDownload(t *testing.T) {
	inLab(t, 1000, func(t *testing.T, l *lab) {
		l.mirror.dropout = 500
		fill := l.download()
		defer fill.Release()
		synctest.Wait()
		l.Close()
		if _, failure := fill.Verified(t.Context()); !failure.Failed() || l.mirror.underWay.Load() > 0 {
			t.Errorf("it ended as %q, with %d requests open", failure.Cause, l.mirror.underWay.Load())
		}
	})
}
