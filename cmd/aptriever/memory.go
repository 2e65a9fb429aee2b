package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	memoryTick = 2 * time.Second
	// A tick is quiet if it allocates less than an open status page does.
	quietBytes = 1 << 20
	// worthReturning keeps a trickle of requests from costing a collection each.
	worthReturning = 4 << 20
)

// returnMemory gives memory back to the system when a burst of work is over. The runtime would take minutes.
func returnMemory(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	ticker := time.NewTicker(memoryTick)
	defer ticker.Stop()
	var last, returned uint64
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-last < quietBytes && now-returned > worthReturning {
			runtime.GC() // pooled buffers outlive one collection
			debug.FreeOSMemory()
			returned = now
		}
		last = now
	}
}
