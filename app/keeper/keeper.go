// Package keeper keeps the store within its space and free of rot.
package keeper

import (
	"errors"
	"log/slog"
	"sync"
	"time"

	"aptriever/app/background"
	"aptriever/domain/digest"
	"aptriever/domain/space"
	"aptriever/domain/span"
	"aptriever/domain/status"
	"aptriever/ports"
)

const (
	// diskLife is how long a look at the file system is trusted.
	diskLife = 200 * time.Millisecond
	// diskRest is how long files pass through after a write has failed, so that a client's retry succeeds.
	diskRest = 10 * time.Second
	// relief is how long a squeeze must be over to be reported so, as free space wavers while files pass through.
	relief = time.Minute
	// block is what a file takes on the disk at the least.
	block = 4096
	// mostAhead bounds the files that are fetched before their turn, for all clients together, as each holds a descriptor.
	mostAhead = 10_000
)

var errSqueezed = errors.New("other files fill the disk up to disk_high_water_percent")

// A Keeper is a ports.Store that counts what goes in, and evicts.
type Keeper struct {
	ports.Store
	policy  space.Policy
	clock   ports.Clock
	log     *slog.Logger
	due     chan struct{}
	failing background.Trouble
	squeeze background.Trouble
	recent  recent

	mu         sync.Mutex
	used       int64
	files      int64
	holds      map[ports.Key]hold
	held       int64
	disk       space.Disk
	looked     time.Time
	failure    error
	failedAt   time.Time
	squeezedAt time.Time
}

// New makes a keeper. It evicts nothing until Run.
func New(store ports.Store, policy space.Policy, clock ports.Clock, log *slog.Logger) *Keeper {
	return &Keeper{
		Store: store, policy: policy, clock: clock, log: log, due: make(chan struct{}, 1), holds: map[ports.Key]hold{},
		failing: background.Trouble{Log: log, Starts: "cannot write to the cache; files pass through uncached", Ends: "the cache is written again"},
		squeeze: background.Trouble{Log: log, Starts: "the cache has next to no room; free some space", Ends: "the cache has room again"},
	}
}

// Resume implements ports.Store.
func (k *Keeper) Resume(key ports.Key, size int64) (ports.Draft, span.Set, error) {
	if err := k.resting(); err != nil {
		return nil, nil, err
	}
	d, have, err := k.Store.Resume(key, size)
	if err != nil {
		k.refused(err, size)
		return nil, nil, err
	}
	return &draft{Draft: d, keeper: k, size: size}, have, nil
}

// Begin implements ports.Store. A negative size is unknown.
func (k *Keeper) Begin(space string, size int64) (ports.Draft, error) {
	if err := k.resting(); err != nil {
		return nil, err
	}
	d, err := k.Store.Begin(space, size)
	if err != nil {
		k.refused(err, size)
		return nil, err
	}
	return &draft{Draft: d, keeper: k, size: size}, nil
}

func (k *Keeper) resting() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.clock.Now().Sub(k.failedAt) < diskRest {
		return k.failure
	}
	return nil
}

// refused takes a failure to begin a file. One that is larger than the disk says nothing of the others.
func (k *Keeper) refused(err error, size int64) {
	if size < k.Space().DiskSize/2 {
		k.failed(err)
	}
}

func (k *Keeper) failed(err error) {
	k.failing.Report(err)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.failure, k.failedAt, k.looked = err, k.clock.Now(), time.Time{}
	k.review()
}

// A draft tells its keeper how writing goes.
type draft struct {
	ports.Draft
	keeper *Keeper
	size   int64
}

func (d *draft) WriteAt(p []byte, offset int64) (int, error) {
	n, err := d.Draft.WriteAt(p, offset)
	if err != nil {
		d.keeper.failed(err)
	}
	d.size = max(d.size, offset+int64(n))
	return n, err
}

func (d *draft) Commit(sum digest.Digest) error {
	k := d.keeper
	if err := d.Draft.Commit(sum); err != nil {
		k.failed(err)
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.files++
	k.used += (d.size + block - 1) / block * block
	k.review()
	// On a full disk a file that has its room already, or a small one, is still written.
	if k.clock.Now().Sub(k.failedAt) > diskRest && !k.squeeze.On() {
		k.failing.Report(nil)
	}
	return nil
}

// Hold keeps a file from eviction until Release. If its client is not waiting yet,
// there must be room to read that far ahead; Hold reports whether there is.
func (k *Keeper) Hold(key ports.Key, size int64, ahead bool) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	h := k.holds[key]
	if h.clients == 0 {
		if ahead && (len(k.holds) >= mostAhead || k.held+size > k.policy.Ahead(k.look(), k.used)) {
			return false
		}
		h.size = size
		k.held += size
	}
	h.clients++
	k.holds[key] = h
	return true
}

type hold struct {
	clients int
	size    int64
}

// Release ends a Hold.
func (k *Keeper) Release(key ports.Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	h := k.holds[key]
	h.clients--
	if k.holds[key] = h; h.clients == 0 {
		delete(k.holds, key)
		k.held -= h.size
		k.review()
	}
}

func (k *Keeper) look() space.Disk {
	if now := k.clock.Now(); now.Sub(k.looked) > diskLife {
		if disk, err := k.Disk(); err == nil {
			k.disk, k.looked = disk, now
		}
	}
	return k.disk
}

// excess gives how many bytes to evict, and reports a squeeze.
func (k *Keeper) excess() int64 {
	limit, squeezed := k.policy.Limit(k.look(), k.used)
	if now := k.clock.Now(); squeezed {
		k.squeezedAt = now
		k.squeeze.Report(errSqueezed)
	} else if now.Sub(k.squeezedAt) > relief {
		k.squeeze.Report(nil)
	}
	return space.Excess(k.used, limit)
}

func (k *Keeper) review() {
	if k.excess() > 0 {
		select {
		case k.due <- struct{}{}:
		default:
		}
	}
}

// Space describes the store.
func (k *Keeper) Space() status.Space {
	k.mu.Lock()
	defer k.mu.Unlock()
	disk := k.look()
	limit, squeezed := k.policy.Limit(disk, k.used)
	return status.Space{Files: k.files, Used: k.used, Limit: limit, Squeezed: squeezed, DiskSize: disk.Size, DiskFree: disk.Free}
}

// Room gives how many bytes may be fetched on a guess.
func (k *Keeper) Room() int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	limit, _ := k.policy.Limit(k.look(), k.used)
	return (limit - k.held) / 2
}
