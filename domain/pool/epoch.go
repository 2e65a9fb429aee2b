package pool

import "time"

const (
	// strangeHandshakes in a row are more than a few mirrors having a bad day.
	strangeHandshakes = 3
	// epochGap keeps a link whose delay swings from starting one sweep after another.
	epochGap = 10 * time.Minute
)

// Compare takes a handshake on an idle link, beside the one that is remembered of its destination.
func (s *Set) Compare(remembered, measured time.Duration) {
	switch {
	case remembered == 0 || s.strange >= strangeHandshakes:
	case measured > 2*remembered+20*time.Millisecond:
		s.strange++
	default:
		s.strange = 0
	}
}

// Moved reports whether the site seems to be somewhere else than its scores were made. It says so once.
func (s *Set) Moved(now time.Time) bool {
	if s.strange < strangeHandshakes {
		return false
	}
	s.strange = 0
	return now.Sub(s.epoch) > epochGap
}

// Forget starts a network epoch: what was measured from the old place says nothing of the new.
func (s *Set) Forget(now time.Time) {
	s.epoch, s.Link.Capacity, s.Link.Nearest = now, 0, 0
	for _, e := range s.Endpoints() {
		e.TTFB, e.Rate, e.Probed, e.DialFailures = 0, 0, time.Time{}, 0
		if now.Sub(e.Heard) > time.Minute {
			e.RTT = 0
		}
	}
}
