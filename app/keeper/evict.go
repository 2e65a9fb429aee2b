package keeper

import (
	"context"
	"time"

	"aptriever/app/background"
	"aptriever/domain/digest"
	"aptriever/domain/space"
	"aptriever/ports"
)

const (
	// lookEvery follows a file system that something else fills.
	lookEvery = 10 * time.Second
	// countEvery corrects the count for what other processes have done to the store.
	countEvery = time.Hour
	// minPause lets a busy client finish a few files between evictions.
	minPause = 50 * time.Millisecond
)

// Listed gives a test of whether any known release or index lists a digest.
type Listed func() func(digest.Digest) bool

// Run counts the store and keeps it within its limit, until ctx ends. It calls counted once an hour, for tidying.
func (k *Keeper) Run(ctx context.Context, listed Listed, counted func(ctx context.Context)) {
	var countedAt time.Time
	for ctx.Err() == nil {
		began := k.clock.Now()
		if began.Sub(countedAt) > countEvery {
			k.count(ctx)
			if !countedAt.IsZero() {
				k.scrub(ctx)
				counted(ctx)
			}
			countedAt = began
		}
		k.evict(ctx, listed)
		// Walking a large store must not become the daemon's main job.
		background.Sleep(ctx, k.clock, max(minPause, k.clock.Now().Sub(began)))
		elapsed, stop := background.After(k.clock, lookEvery)
		select {
		case <-k.due:
		case <-elapsed:
		case <-ctx.Done():
		}
		stop()
	}
}

func (k *Keeper) count(ctx context.Context) { k.walk(ctx, func(ports.Item) {}) }

// walk visits the store and counts it anew. A file committed meanwhile may count twice until the next walk.
func (k *Keeper) walk(ctx context.Context, visit func(ports.Item)) {
	k.mu.Lock()
	files, used := -k.files, -k.used
	k.mu.Unlock()
	_ = k.Walk(func(item ports.Item) bool { // what cannot be read cannot be evicted either
		if !item.Draft || k.Has(item.Key) || !k.isHeld(item.Key) {
			files++
			used += item.Size
			visit(item)
		}
		return ctx.Err() == nil
	})
	k.add(files, used)
}

func (k *Keeper) add(files, bytes int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.files += files
	k.used += bytes
	k.looked = time.Time{}
}

func (k *Keeper) isHeld(key ports.Key) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.holds[key].clients > 0
}

func (k *Keeper) toEvict() int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.excess()
}

func (k *Keeper) evict(ctx context.Context, listed Listed) {
	eviction := space.Eviction[ports.Key]{Bytes: k.toEvict()}
	if eviction.Bytes == 0 {
		return
	}
	isListed := listed()
	k.walk(ctx, func(item ports.Item) {
		if !k.isHeld(item.Key) {
			eviction.Consider(space.Candidate[ports.Key]{Key: item.Key, Size: item.Size, Used: item.Used, Listed: isListed(item.Digest)})
		}
	})
	left := k.toEvict() // by the new count
	for _, victim := range eviction.Victims() {
		if left > 0 && !k.isHeld(victim.Key) && k.Remove(victim.Key) == nil {
			k.add(-1, -victim.Size)
			left -= victim.Size
		}
	}
}
