package schedule

import (
	"math"
	"time"
)

// A meter measures a rate, and forgets the past exponentially.
type meter struct {
	bytes, seconds float64
	last           time.Time
}

// add counts the bytes that came since the last call. What is older than memory counts for a third.
func (m *meter) add(now time.Time, bytes int64, memory time.Duration) {
	elapsed := max(0, now.Sub(m.last).Seconds())
	keep := math.Exp(-elapsed / memory.Seconds())
	m.bytes, m.seconds, m.last = m.bytes*keep+float64(bytes), m.seconds*keep+elapsed, now
}

// rate is in bytes a second, and 0 before any.
func (m *meter) rate() float64 {
	if m.seconds == 0 {
		return 0
	}
	return m.bytes / m.seconds
}

func seconds(s float64) time.Duration {
	const most = 1e6 // keeps an estimate for a line that has all but stopped from overflowing
	return time.Duration(min(s, most) * float64(time.Second))
}
