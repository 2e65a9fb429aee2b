package keeper

import (
	"context"
	"hash/maphash"
	"io"
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"

	"aptriever/ports"
)

const (
	// askedAgain is how soon after a hit the same request suggests that the client found it wrong.
	askedAgain = 10 * time.Minute
	// scrubBytes is what one hour's re-check reads: a second of a processor.
	scrubBytes = 1 << 30
)

// recent remembers hits in a fixed table. A collision only forgets one.
type recent struct {
	mu    sync.Mutex
	slots [1 << 13]hit
}

type hit struct {
	id            uint64
	sent, checked int64 // Unix seconds
}

var seed = maphash.MakeSeed()

// Suspect notes a hit, and reports whether the file is to be checked before it is sent.
func (k *Keeper) Suspect(client netip.Addr, key ports.Key, now time.Time) bool {
	address := client.As16()
	id := maphash.Bytes(seed, key.Digest.Bytes()) ^ maphash.Bytes(seed, address[:])
	lately := now.Add(-askedAgain).Unix()
	k.recent.mu.Lock()
	defer k.recent.mu.Unlock()
	h := &k.recent.slots[id%uint64(len(k.recent.slots))]
	if h.id != id {
		*h = hit{id: id}
	}
	suspect := h.sent > lately && h.checked <= lately
	if h.sent = now.Unix(); suspect {
		h.checked = h.sent
	}
	return suspect
}

// Recheck hashes a file and removes it if it has rotted. It reports whether the file was right.
func Recheck(store ports.Store, key ports.Key) (right bool, err error) {
	blob, err := store.Inspect(key)
	if err != nil {
		return false, err
	}
	defer blob.Close()
	algorithm := key.Digest.Algorithm()
	hash := algorithm.New()
	if _, err := io.Copy(hash, blob); err == nil && algorithm.FromBytes(hash.Sum(nil)) == key.Digest {
		return true, nil
	}
	return false, store.Remove(key)
}

// Heal is a Recheck that tells the operator of rot, as the disk may be failing. A file that cannot be opened is not served either.
func (k *Keeper) Heal(key ports.Key) {
	if right, err := Recheck(k.Store, key); !right && err == nil {
		k.log.Warn("a cached file had rotted, and is fetched again when it is wanted; check the disk", "digest", key.Digest)
	}
}

// scrub re-checks a random part of the store, so that in time all of it is seen.
func (k *Keeper) scrub(ctx context.Context) {
	used, left := k.Space().Used, int64(2*scrubBytes)
	_ = k.Walk(func(item ports.Item) bool {
		if !item.Draft && rand.Int64N(used+1) < scrubBytes { //nolint:gosec // a sample needs no secrecy
			k.Heal(item.Key)
			left -= item.Size
		}
		return ctx.Err() == nil && left > 0
	})
}
