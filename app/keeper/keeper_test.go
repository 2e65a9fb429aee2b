package keeper_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"strconv"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/adapters/diskstore"
	"aptriever/adapters/sysclock"
	"aptriever/app/background"
	"aptriever/app/keeper"
	"aptriever/domain/digest"
	"aptriever/domain/space"
	"aptriever/ports"
)

const fileSize = 64 << 10

// A disk is large and empty, and refuses new files while it has an error.
type disk struct {
	ports.Store
	err error
}

func (*disk) Disk() (space.Disk, error) { return space.Disk{Size: 1 << 40, Free: 1 << 40}, nil }

func (d *disk) Begin(space string, size int64) (ports.Draft, error) {
	if d.err != nil {
		return nil, d.err
	}
	return d.Store.Begin(space, size)
}

// withKeeper runs a test on a fake clock, with room for two and a half files.
func withKeeper(t *testing.T, test func(*testing.T, *keeper.Keeper, *disk)) {
	synctest.Test(t, func(t *testing.T) {
		store, err := diskstore.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		d := &disk{Store: store}
		test(t, keeper.New(d, space.Policy{Keep: true, MaxBytes: 5 * fileSize / 2, HighWater: 80}, sysclock.Clock{}, slog.New(slog.DiscardHandler)), d)
	})
}

func keyOf(letter byte) ports.Key {
	return ports.Key{Digest: digest.SHA256.Of(bytes.Repeat([]byte{letter}, fileSize))}
}

// put stores a file that is full of one letter.
func put(t *testing.T, k *keeper.Keeper, letter byte, under ports.Key) {
	t.Helper()
	draft, err := k.Begin("", fileSize)
	if err == nil {
		_, err = draft.WriteAt(bytes.Repeat([]byte{letter}, fileSize), 0)
		err = errors.Join(err, draft.Commit(under.Digest), draft.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEvictionTakesTheUnlistedAndSparesWhatIsHeld(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, _ *disk) {
		held, listed, other := keyOf('h'), keyOf('l'), keyOf('o')
		k.Hold(held, fileSize, false)
		for _, letter := range []byte("hlo") {
			put(t, k, letter, keyOf(letter))
		}
		time.Sleep(time.Minute) // on the fake clock
		group := background.NewGroup()
		defer group.Close()
		group.Go(func(ctx context.Context) {
			k.Run(ctx, func() func(digest.Digest) bool {
				return func(d digest.Digest) bool { return d == listed.Digest }
			}, func(context.Context) {})
		})
		if synctest.Wait(); !k.Has(held) || !k.Has(listed) || k.Has(other) || k.Space().Files != 2 {
			t.Errorf("kept: held %t, listed %t, other %t; %+v", k.Has(held), k.Has(listed), k.Has(other), k.Space())
		}
	})
}

func TestReadingAheadStopsAtTheLimitButAWaitingClientDoesNot(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, _ *disk) {
		const limit = 5 * fileSize / 2
		if !k.Hold(keyOf('a'), limit, true) || k.Hold(keyOf('b'), 1, true) || !k.Hold(keyOf('c'), limit, false) {
			t.Fatal("the limit is elsewhere")
		}
		k.Hold(keyOf('a'), 1, true)
		for _, letter := range []byte("aac") {
			k.Release(keyOf(letter))
		}
		if !k.Hold(keyOf('b'), limit, true) {
			t.Error("the room did not come back")
		}
	})
}

func TestReadingAheadStopsAtTenThousandFiles(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, _ *disk) {
		held := 0
		for held <= 10_000 && k.Hold(ports.Key{Space: strconv.Itoa(held)}, 0, true) {
			held++
		}
		if waiting := k.Hold(keyOf('a'), 0, false); held != 10_000 || !waiting {
			t.Errorf("%d are held ahead; one more for a waiting client: %t", held, waiting)
		}
	})
}

func TestAFailingDiskRestsForTenSeconds(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, d *disk) {
		d.err = syscall.EIO
		_, _ = k.Begin("", 1)
		d.err = nil
		time.Sleep(10*time.Second - 1)
		if _, err := k.Begin("", 1); !errors.Is(err, syscall.EIO) {
			t.Fatalf("while it rests it gives %v", err)
		}
		time.Sleep(time.Nanosecond)
		put(t, k, 'a', keyOf('a'))
	})
}

func TestAFileLargerThanTheDiskCostsOthersNothing(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, d *disk) {
		d.err = syscall.ENOSPC
		_, _ = k.Begin("", 1<<50)
		d.err = nil
		if put(t, k, 'a', keyOf('a')); !k.Has(keyOf('a')) {
			t.Error("the next file is not kept")
		}
	})
}

func TestRecheckRemovesOnlyWhatHasRotted(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, _ *disk) {
		for letter, want := range map[byte]bool{'a': true, 'b': false} {
			put(t, k, 'a', keyOf(letter))
			if right, err := keeper.Recheck(k, keyOf(letter)); right != want || err != nil || k.Has(keyOf(letter)) != want {
				t.Errorf("%c: right is %t, %v", letter, right, err)
			}
		}
	})
}

func TestAskingAgainSoonEarnsOneRecheck(t *testing.T) {
	withKeeper(t, func(t *testing.T, k *keeper.Keeper, _ *disk) {
		for i, c := range []struct {
			minute int
			want   bool
		}{{0, false}, {10, false}, {19, true}, {20, false}} {
			if got := k.Suspect(netip.MustParseAddr("192.0.2.1"), keyOf('a'), time.Now().Add(time.Duration(c.minute)*time.Minute)); got != c.want {
				t.Errorf("request %d: suspect is %t", i+1, got)
			}
		}
	})
}
