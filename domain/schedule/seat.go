package schedule

import (
	"cmp"
	"slices"
	"time"

	"aptriever/domain/pool"
)

// Why an endpoint was seated.
const (
	forLatency    = "latency"
	forThroughput = "throughput"
	forExploring  = "exploration"
	forOneFile    = "only-source"
	forMoreLines  = "further-line"
)

// A seat is an endpoint at work for a crew.
type seat struct {
	endpoint *pool.Endpoint
	line     *line
	reason   string
	since    time.Time
}

func (s *Scheduler) addSeat(c *crew, e *pool.Endpoint, slot int, reason string) {
	c.seats = append(c.seats, &seat{endpoint: e, line: s.line(e.Destination, slot), reason: reason, since: s.now})
}

// unseat gives a seat no more work. What it has been asked for still comes.
func (s *Scheduler) unseat(c *crew, st *seat) {
	c.seats = slices.DeleteFunc(c.seats, func(other *seat) bool { return other == st })
	s.release(st.line)
}

// chosen gives the seats that the tuner may release: not those that are a file's last hope.
func (c *crew) chosen() []*seat {
	return slices.DeleteFunc(slices.Clone(c.seats), func(st *seat) bool { return st.reason == forOneFile })
}

func (c *crew) seated() (endpoints []*pool.Endpoint) {
	for _, st := range c.seats {
		endpoints = append(endpoints, st.endpoint)
	}
	return endpoints
}

// seat brings a crew to the size that its work calls for, and makes sure that every client's next file has a seat.
func (s *Scheduler) seat(c *crew) {
	if len(c.files) == 0 {
		return
	}
	for _, st := range slices.Clone(c.seats) {
		if !s.keeps(c, st) {
			s.unseat(c, st)
			c.reseatAt = time.Time{}
		}
	}
	if vacant := s.seatsWanted(c) - len(c.seats); vacant > 0 && !s.now.Before(c.reseatAt) {
		s.fill(c, vacant)
	}
	for _, q := range slices.Clone(c.queues) {
		for len(q.entries) > 0 && !s.provide(q.entries[0].file) {
			s.giveUp(q.entries[0].file)
		}
	}
	for _, st := range c.seats {
		s.connect(c, st.line, st.endpoint)
	}
}

func (s *Scheduler) keeps(c *crew, st *seat) bool {
	e := st.endpoint
	if !slices.Contains(e.Mirror.Endpoints, e) || st.line.slot >= max(c.tuner.width, s.crowd(c)) {
		return false
	}
	if st.reason == forOneFile {
		return slices.ContainsFunc(c.queues, func(q *queue) bool { return s.mayServe(e, q.entries[0].file) })
	}
	return e.Healthy(s.now, c.arch(), s.k) && e.Reachable(s.now, s.k)
}

// crowd is how many lines a sole origin gets without a trial: as many as the waiting clients would have going
// direct, or a few if it makes each request wait for the one before, and that adds up to more than a handshake.
func (s *Scheduler) crowd(c *crew) int {
	if !c.set.Sole() || len(c.seats) == 0 {
		return 1
	}
	first := c.seats[0].line
	wait := first.think
	if first.destination.Serial {
		wait = first.latency()
	}
	worth := int(time.Duration(len(c.files)) * wait / max(first.latency(), s.k.Slack))
	return max(1, min(max(len(c.clients), min(worth, s.k.OriginLines)), s.k.CrowdLines, c.tuner.limit))
}

func (s *Scheduler) seatsWanted(c *crew) int {
	// Even a lone small file gets a second seat, to race the first if that is late.
	worth := int(min(c.wanted/s.k.SeatBytes+2, int64(s.k.MaxSeats)))
	return max(min(worth, c.tuner.width), s.crowd(c))
}

// fill seats the best endpoints that are free. This is the only step whose cost grows with the pool.
func (s *Scheduler) fill(c *crew, vacant int) {
	c.typical, _ = c.set.Medians()
	need := pool.Need{Arch: c.arch(), Bytes: c.wanted / int64(len(c.seats)+vacant)}
	reason := forThroughput
	if need.Bytes < s.k.SampleBytes {
		reason = forLatency
	}
	ranking := c.set.Ranking(s.now, need)
	explorers := min(s.explorersWanted(c, need), vacant)
	vacant -= s.seatFrom(c, ranking, vacant-explorers, reason)
	if explorers > 0 {
		vacant -= s.seatFrom(c, c.set.Unexplored(s.now, need.Arch), explorers, forExploring)
		vacant -= s.seatFrom(c, ranking, vacant, reason)
	}
	if c.set.Sole() {
		vacant -= s.addLines(c, vacant)
	}
	if vacant > 0 {
		c.reseatAt = s.now.Add(100 * time.Millisecond)
	}
}

// explorersWanted is 0 unless there is enough work for a sample, and a link that can spare it.
func (s *Scheduler) explorersWanted(c *crew, need pool.Need) int {
	if need.Bytes < s.k.SampleBytes || c.set.Slow() || c.set.Sole() || c.tuner.full {
		return 0
	}
	n := s.k.ExplorationSeats
	for _, st := range c.seats {
		if st.endpoint.Rate == 0 {
			n--
		}
	}
	return max(n, 0)
}

func (s *Scheduler) seatFrom(c *crew, candidates []*pool.Endpoint, n int, reason string) (added int) {
	seated, arch := c.seated(), c.arch()
	for _, e := range candidates {
		if added >= n {
			break
		}
		if e.Healthy(s.now, arch, s.k) && e.Reachable(s.now, s.k) && pool.Fits(seated, e) {
			s.addSeat(c, e, 0, reason)
			seated = append(seated, e)
			added++
		}
	}
	return added
}

// addLines gives a sole origin further connections, to an address that has shown itself to work.
func (s *Scheduler) addLines(c *crew, n int) (added int) {
	i := slices.IndexFunc(c.seats, func(st *seat) bool { return st.line.up(s.now) })
	if i < 0 {
		return n // not a vacancy to wait out: the handshake's end plans again
	}
	e := c.seats[i].endpoint
	for slot := 1; added < n && slot < max(c.tuner.width, s.crowd(c)); slot++ {
		if !slices.ContainsFunc(c.seats, func(st *seat) bool { return st.line.slot == slot }) {
			s.addSeat(c, e, slot, forMoreLines)
			added++
		}
	}
	return added
}

// provide makes sure that a file has a seat that may serve it, or may yet get one. It reports false if not.
func (s *Scheduler) provide(f *file) bool {
	c := f.crew
	if slices.ContainsFunc(c.seats, func(st *seat) bool { return s.mayServe(st.endpoint, f) && !s.overdue(st) }) {
		return true
	}
	if e := s.recruit(f); e != nil {
		if !slices.Contains(c.seated(), e) {
			s.addSeat(c, e, 0, forOneFile)
		}
		return true
	}
	awaited := f.origin.Resolving() || c.set.Resolving() && len(f.attempts) < s.k.MaxEndpoints
	return awaited || s.secondChance(f)
}

// overdue reports whether a seat's handshake is late enough to try another address beside it.
func (s *Scheduler) overdue(st *seat) bool {
	d := st.line.dial
	return d != nil && s.now.Sub(d.began) > max(2*st.line.rtt(), 250*time.Millisecond)
}

// slowest gives the seat that delivers least, among those that have had time to show it.
func (s *Scheduler) slowest(c *crew, settled time.Duration) *seat {
	judged := slices.DeleteFunc(c.chosen(), func(st *seat) bool { return s.now.Sub(st.since) < settled })
	if len(judged) == 0 {
		return nil
	}
	return slices.MinFunc(judged, func(a, b *seat) int {
		return cmp.Or(cmp.Compare(b.line.slot, a.line.slot), cmp.Compare(a.line.pace.meter.rate(), b.line.pace.meter.rate()))
	})
}

// improve frees the slowest seat if an endpoint that is likely much faster, or unexplored, is waiting.
func (s *Scheduler) improve(c *crew, epoch time.Duration) {
	worst := s.slowest(c, 2*epoch)
	if worst == nil || len(c.set.Endpoints()) <= len(c.seats) || c.set.Slow() {
		return
	}
	need, seated := pool.Need{Arch: c.arch(), Bytes: c.open / int64(len(c.seats))}, c.seated()
	candidates, reason := c.set.Ranking(s.now, need), forThroughput
	if s.explorersWanted(c, need) > 0 {
		if unexplored := c.set.Unexplored(s.now, need.Arch); len(unexplored) > 0 {
			candidates, reason = unexplored, forExploring
		}
	}
	i := slices.IndexFunc(candidates, func(e *pool.Endpoint) bool { return pool.Fits(seated, e) })
	if i < 0 || reason == forThroughput && cmp.Or(candidates[i].Rate, c.typical) < 2*worst.line.pace.meter.rate() {
		return
	}
	if s.seatFrom(c, candidates[i:i+1], 1, reason) > 0 {
		s.unseat(c, worst)
	}
}
