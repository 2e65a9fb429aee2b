package world

import (
	"math/rand/v2"
	"time"
)

// minQueueBytes keeps a slow pipe from dropping part of TCP's first window.
const minQueueBytes = 16 * 1500

// A pipe is a bottleneck with a drop-tail queue.
type pipe struct {
	free time.Time // when all that it has accepted will have left
	sent float64   // bytes
}

// pass gives the time at which size bytes that arrive now will have left, or false if the queue is full.
func (p *pipe) pass(now time.Time, size, mbit float64, queue time.Duration) (time.Time, bool) {
	if p.free.Before(now) {
		p.free = now
	}
	if p.free.Sub(now) > max(queue, sendTime(minQueueBytes, mbit)) {
		return now, false
	}
	p.free, p.sent = p.free.Add(sendTime(size, mbit)), p.sent+size
	return p.free, true
}

func sendTime(bytes, mbit float64) time.Duration { return time.Duration(bytes * 8e3 / mbit) }

// A lane is one direction of a path.
type lane struct{ last time.Time }

// delay holds a packet back by up to jitter, but never lets it overtake: TCP would take
// that for loss, and real jitter comes from queues, which keep order.
func (l *lane) delay(due time.Time, jitter time.Duration) time.Time {
	if due = due.Add(rand.N(jitter + 1)); due.After(l.last) {
		l.last = due
	}
	return l.last
}
