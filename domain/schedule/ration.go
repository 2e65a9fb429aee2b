package schedule

import "time"

// A ration spaces out requests.
type ration struct {
	gap  time.Duration // 0: there is no cap
	next time.Time
}

// Ration caps the requests a second, unless that is 0.
func (s *Scheduler) Ration(perSecond float64) {
	if s.ration = (ration{}); perSecond > 0 {
		s.ration.gap = seconds(1 / perSecond)
	}
}

func (s *Scheduler) mayAsk() bool { return !s.now.Before(s.ration.next) }

// asked makes up for a wake that came late, but not for idle time.
func (s *Scheduler) asked() {
	r := &s.ration
	if r.gap == 0 {
		return
	}
	if s.now.Sub(r.next) > 2*s.tickEvery() {
		r.next = s.now
	}
	r.next = r.next.Add(r.gap)
}
