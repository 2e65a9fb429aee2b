package schedule

import (
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

// A tuner finds the number of seats by trial: it adds some while that raises the throughput, and
// releases some while that does not lower it. Each trial is judged against the best rate of late, not
// the last, so that noise cannot walk the width far in either direction.
type tuner struct {
	width int
	limit int  // lowered when a sole origin pushes back
	slow  bool // what the set said of the link when this tuner began
	full  bool // trials have shown the site's link to be the limit

	began   time.Time // this epoch
	bytes   int64
	starved bool    // there was not enough work in it to fill the link
	last    float64 // the rate of the epoch before
	best    float64

	trial   *trial
	tried   bool
	narrow  bool // the direction of the next trial
	hold    int  // epochs until then
	backoff int
}

type trial struct {
	from   int
	epochs int // the first lets new connections leave slow start, and the next two are measured
}

// fading is what is left of the best rate after an epoch, so that a link which has become slower is tuned anew.
const fading = 0.998

func newTuner(set *pool.Set, k *tuning.Constants) tuner {
	if set.Sole() {
		return tuner{width: startWidth(set, k), limit: k.CrowdLines}
	}
	return tuner{width: startWidth(set, k), limit: k.MaxSeats, slow: set.Slow()}
}

func startWidth(set *pool.Set, k *tuning.Constants) int {
	switch {
	case set.Sole():
		return 1
	case set.Slow():
		return k.SlowSeats
	}
	return k.StartSeats
}

// follow starts afresh when the link has turned out to be of the other kind.
func (t *tuner) follow(set *pool.Set, k *tuning.Constants) {
	if t.slow != set.Slow() && !set.Sole() {
		*t = tuner{width: startWidth(set, k), limit: t.limit, slow: set.Slow(), began: t.began}
	}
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
	t.trial.epochs++
	switch gain := rate / t.best; {
	case t.trial.epochs < 2, t.trial.epochs == 2 && gain > 1-4*k.TrialGain && gain < 1+4*k.TrialGain:
		return
	case t.narrow && gain >= 1-k.TrialGain/2, !t.narrow && gain >= 1+k.TrialGain:
		t.trial, t.backoff, t.full = nil, 0, t.narrow
		return
	}
	t.abort()
	t.full = t.full || !t.narrow
	t.narrow, t.hold, t.backoff = !t.narrow, t.backoff, min(2*t.backoff+1, 32)
}

// try starts a trial. Fewer seats may cost throughput, so that is tried only with much work left.
// The first trial goes straight to as many as would do if each were an ordinary mirror.
func (t *tuner) try(seats, least, most int, epochsLeft float64, k *tuning.Constants) {
	if t.hold > 0 {
		t.hold--
		return
	}
	most, enough := min(most, t.limit), seats
	if !t.tried {
		enough = max(int(t.best/k.SeatRate), least)
	}
	t.narrow = (t.narrow || seats >= most || enough < seats) && seats > least
	width := min(seats+(seats+1)/2, most)
	if t.narrow {
		width = max(min(seats-max(seats/4, 1), enough), least)
	}
	if width != seats && (epochsLeft > 12 || !t.narrow && epochsLeft > 4) {
		t.trial, t.width, t.tried = &trial{from: t.width}, width, true
	}
}

// epoch is the time over which a throughput is measured: several round trips of a typical seat,
// and enough bytes that those held up behind a lost packet do not swing it.
func (c *crew) epoch() time.Duration {
	var sum time.Duration
	for _, st := range c.seats {
		sum += st.line.rtt()
	}
	const bytesEach = 64 << 10
	filled := min(seconds(float64(bytesEach*len(c.seats))/max(c.peak, 1)), time.Second)
	return max(250*time.Millisecond, 4*sum/time.Duration(max(len(c.seats), 1)), filled)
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
	steady := rate < t.last*1.3 && rate > t.last/2
	s.gauge(c, rate, steady)
	if t.starved || rate == 0 {
		t.abort()
	} else {
		s.steer(c, rate, steady, float64(c.open)/rate/epoch.Seconds())
	}
	for len(c.chosen()) > max(t.width, s.crowd(c)) {
		s.unseat(c, s.slowest(c, 0))
	}
	t.began, t.bytes, t.starved, t.last = s.now, 0, false, rate
}

func (s *Scheduler) steer(c *crew, rate float64, steady bool, epochsLeft float64) {
	t, smooth := &c.tuner, (rate+c.tuner.last)/2
	switch {
	case t.trial != nil && t.trial.epochs < 2:
		t.judge(rate, s.k)
	case t.trial != nil:
		t.judge(smooth, s.k)
	case t.full && epochsLeft > 8 && smooth < t.best*(1-2*s.k.TrialGain):
		// Seats have slowed down, or the link has. More of them tell which.
		t.full, t.narrow, t.hold, t.best = false, false, 0, max(smooth, t.best*(1-2*s.k.TrialGain))
		t.width = max(t.width, min(2*t.width, startWidth(c.set, s.k)))
	case steady:
		t.best = min(max(t.best, smooth), 1.25*smooth)
		t.try(len(c.seats), min(s.k.LeastSeats, startWidth(c.set, s.k)), s.mostSeats(c), epochsLeft, s.k)
	}
	if t.trial != nil {
		return
	}
	if t.best = max(t.best*fading, smooth); !t.full && epochsLeft > 4 {
		s.improve(c, c.epoch())
	}
}

func (s *Scheduler) mostSeats(c *crew) int {
	switch {
	case c.set.Sole():
		return s.k.OriginLines
	case len(c.seats) < c.tuner.width:
		return len(c.seats) // there is nobody to add
	}
	// Seats that would each get a trickle only crowd the link's queue.
	return min(len(c.set.Endpoints()), max(s.k.StartSeats, int(4*c.tuner.best/s.k.SeatRate)))
}

// gauge keeps the link's capacity: any rate shows at least that much, and a steady one with a backlog no more.
// With no seats an epoch is so short that the bytes behind one lost packet would pass for a fast link.
func (s *Scheduler) gauge(c *crew, rate float64, steady bool) {
	link, backlog := &c.set.Link, int64(0)
	for _, st := range c.seats {
		backlog += st.line.backlog
	}
	pressed := backlog > 0 && float64(backlog+c.open) > rate*c.epoch().Seconds()/2
	if steady && pressed || link.Capacity > 0 && rate > link.Capacity && len(c.seats) > 0 {
		link.Capacity = rate
	}
	c.tuner.follow(c.set, s.k)
}
