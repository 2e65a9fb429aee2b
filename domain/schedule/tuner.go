package schedule

import (
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

// A tuner finds the number of seats by trial: it adds some while that raises the
// throughput, and releases some while that does not lower it.
type tuner struct {
	width int
	limit int // lowered when a sole origin pushes back

	began   time.Time // this epoch
	bytes   int64
	starved bool    // there was not enough work in it to fill the link
	last    float64 // the rate of the epoch before

	trial   *trial
	narrow  bool // the direction of the next trial
	hold    int  // epochs until then
	backoff int
}

type trial struct {
	from    int
	rate    float64
	settled bool // an epoch has passed, in which new connections left slow start
}

func newTuner(set *pool.Set, k *tuning.Constants) tuner {
	switch {
	case set.Sole():
		return tuner{width: 1, limit: k.CrowdLines}
	case set.Slow():
		return tuner{width: k.SlowSeats, limit: k.MaxSeats}
	}
	return tuner{width: k.StartSeats, limit: k.MaxSeats}
}

func (t *tuner) restart(now time.Time) {
	t.abort()
	t.began, t.bytes, t.starved, t.last = now, 0, false, 0
}

func (t *tuner) abort() {
	if t.trial != nil {
		t.width, t.trial = t.trial.from, nil
	}
}

func (t *tuner) pushedBack(slot int) {
	t.abort()
	t.limit = min(t.limit, slot)
	t.width = min(t.width, t.limit)
}

// judge ends a trial that has had its time. A failed one is undone, and the next comes later and goes the other way.
func (t *tuner) judge(rate float64, k *tuning.Constants) {
	if !t.trial.settled {
		t.trial.settled = true
		return
	}
	enough := t.trial.rate * (1 + k.TrialGain)
	if t.narrow {
		enough = t.trial.rate * (1 - k.TrialGain/2)
	}
	if rate >= enough {
		t.trial, t.backoff = nil, 0
		return
	}
	t.abort()
	t.narrow, t.hold, t.backoff = !t.narrow, t.backoff, min(2*t.backoff+1, 32)
}

// try starts a trial. Fewer seats may cost throughput, so that is tried only with much work left.
func (t *tuner) try(rate float64, seats, most int, epochsLeft float64) {
	if t.hold > 0 {
		t.hold--
		return
	}
	most = min(most, t.limit)
	t.narrow = (t.narrow || seats >= most) && seats > 1
	width := min(seats+(seats+1)/2, most)
	if t.narrow {
		width = seats - max(seats/4, 1)
	}
	if width != seats && (epochsLeft > 16 || !t.narrow && epochsLeft > 2) {
		t.trial, t.width = &trial{from: t.width, rate: rate}, width
	}
}

// epoch is the time over which a throughput is measured: several round trips of a typical seat.
func (c *crew) epoch() time.Duration {
	var sum time.Duration
	for _, st := range c.seats {
		sum += st.line.rtt()
	}
	return max(250*time.Millisecond, 4*sum/time.Duration(max(len(c.seats), 1)))
}

// tune ends an epoch when one is over.
func (s *Scheduler) tune(c *crew) {
	t, epoch := &c.tuner, c.epoch()
	t.starved = t.starved || c.open == 0
	elapsed := s.now.Sub(t.began)
	if elapsed < epoch {
		return
	}
	rate := float64(t.bytes) / elapsed.Seconds()
	steady := rate < t.last*1.2 && rate > t.last/2
	s.gauge(c, rate, steady)
	switch {
	case t.starved || rate == 0:
		t.abort()
	case t.trial != nil:
		t.judge(rate, s.k)
	case steady:
		t.try(rate, len(c.seats), s.mostSeats(c), float64(c.open)/rate/epoch.Seconds())
	case rate <= t.last/2:
		t.narrow, t.hold = false, 0 // mirrors have collapsed, or the link has changed
	}
	if t.trial == nil && float64(c.open) > 4*rate*epoch.Seconds() {
		s.improve(c, epoch)
	}
	for len(c.seats) > max(t.width, s.crowd(c)) {
		s.unseat(c, s.slowest(c, 0))
	}
	t.began, t.bytes, t.starved, t.last = s.now, 0, false, rate
}

func (s *Scheduler) mostSeats(c *crew) int {
	switch {
	case c.set.Sole():
		return s.k.OriginLines
	case len(c.seats) < c.tuner.width:
		return len(c.seats) // there is nobody to add
	}
	return len(c.set.Endpoints())
}

// gauge keeps the link's capacity: any rate shows at least that much, and a steady one with a backlog no more.
func (s *Scheduler) gauge(c *crew, rate float64, steady bool) {
	link, backlog := &c.set.Link, int64(0)
	for _, st := range c.seats {
		backlog += st.line.backlog
	}
	pressed := backlog > 0 && float64(backlog+c.open) > rate*c.epoch().Seconds()/2
	if steady && pressed || link.Capacity > 0 && rate > link.Capacity {
		wasSlow := c.set.Slow()
		link.Capacity = rate
		if c.set.Slow() != wasSlow && !c.set.Sole() {
			c.tuner.trial, c.tuner.width = nil, newTuner(c.set, s.k).width
		}
	}
}
