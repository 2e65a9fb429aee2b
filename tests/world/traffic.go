package world

import (
	"context"
	"time"
)

// Traffic is what has crossed the site's links since the reset.
type Traffic struct {
	ReceivedMB, SentMB float64
	Taken              int // bytes that TCP at the site has acknowledged, so each once and without headers
	Sent               int // packets
	Asking             int // of those, the lookups, new connections and data
}

func (t *Traffic) countSent(p *packet) {
	t.SentMB += p.size() / 1e6
	t.Sent++
	if p.asks() {
		t.Asking++
	}
}

// Traffic gives the counts so far.
func (w *World) Traffic() Traffic {
	w.wire.mu.Lock()
	defer w.wire.mu.Unlock()
	return w.wire.traffic
}

// AwaitQuiet returns once nothing has crossed the links for a pause, or the context ends.
func (w *World) AwaitQuiet(ctx context.Context, pause time.Duration) error {
	last, since := w.Traffic(), time.Now()
	for time.Since(since) < pause && ctx.Err() == nil {
		time.Sleep(pause / 20)
		if now := w.Traffic(); now != last {
			last, since = now, time.Now()
		}
	}
	return ctx.Err()
}
