package schedule

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

// A crew is the seats at work for one mirror set, and the work that waits for them.
type crew struct {
	set       *pool.Set
	seats     []*seat
	queues    []*queue    // those with entries, next to be served first
	files     []*file     // unfinished, in no order
	waitlists []*waitlist // errands that are not sent yet
	sent      int         // errands under way

	clients  map[ClientID]int // how many of the files each wants
	open     int64            // bytes that nobody has been asked for
	wanted   int64            // bytes of the unfinished files
	archs    map[string]int64 // the same by architecture
	typical  float64          // the throughput expected of an endpoint with no sample
	reseatAt time.Time        // vacant seats found nobody, and are not to be filled before this

	tuner    tuner
	meter    meter   // of all its transfers together
	peak     float64 // the meter's highest in this run of work
	received int64
	wasted   int64
	endgame  time.Time // since when all bytes have been asked for

	working bool
	rested  time.Time
}

func newCrew(set *pool.Set, k *tuning.Constants) *crew {
	return &crew{set: set, clients: map[ClientID]int{}, archs: map[string]int64{}, tuner: newTuner(set, k), typical: k.DefaultRate}
}

func (c *crew) hasWork() bool { return len(c.files) > 0 || len(c.waitlists) > 0 || c.sent > 0 }

func (c *crew) start(now time.Time) {
	c.working, c.reseatAt, c.endgame = true, time.Time{}, now
	c.meter = meter{last: now}
	c.tuner.restart(now)
	if now.Sub(c.rested) > time.Second {
		c.peak, c.received, c.wasted = 0, 0, 0
	}
}

func (c *crew) rest(now time.Time) { c.working, c.rested = false, now }

// heard counts bytes from any of the crew's transfers.
func (c *crew) heard(now time.Time, bytes int64, l *line) {
	c.set.Link.Heard = now
	c.received += bytes
	c.tuner.bytes += bytes
	c.meter.add(now, bytes, max(100*time.Millisecond, l.rtt()))
	if c.meter.seconds > 0.05 {
		c.peak = max(c.peak, c.meter.rate())
	}
}

// arch is the architecture that most of the wanted bytes belong to.
func (c *crew) arch() (most string) {
	for arch, bytes := range c.archs {
		if arch != "" && (most == "" || cmp.Or(cmp.Compare(bytes, c.archs[most]), cmp.Compare(arch, most)) > 0) {
			most = arch
		}
	}
	return most
}

func (c *crew) add(f *file) {
	f.index = len(c.files)
	c.files = append(c.files, f)
	c.wanted += f.size
	c.archs[f.arch] += f.size
}

func (c *crew) remove(f *file) {
	last := c.files[len(c.files)-1]
	c.files[f.index], last.index = last, f.index
	c.files = slices.Delete(c.files, len(c.files)-1, len(c.files))
	c.wanted -= f.size
	for _, w := range f.wants {
		c.unwant(w.client)
	}
	if c.archs[f.arch] -= f.size; c.archs[f.arch] == 0 {
		delete(c.archs, f.arch)
	}
}

func (c *crew) unwant(client ClientID) {
	if c.clients[client]--; c.clients[client] == 0 {
		delete(c.clients, client)
	}
}

// A queue is one client's files that have open bytes, in the order that it will read them.
type queue struct {
	lane
	entries []entry
	taken   int64 // bytes, since its turn began
}

// A lane is a client's small files, or those that it will read later. They take turns, so
// that a server's pause before each small answer passes while it sends a large one.
type lane struct {
	client ClientID
	from   netip.Addr
	later  bool
}

type entry struct {
	order uint64
	file  *file
}

func (q *queue) find(e entry) (int, bool) {
	return slices.BinarySearchFunc(q.entries, e, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.file.id, b.file.id))
	})
}

func (c *crew) queueOf(l lane) int {
	return slices.IndexFunc(c.queues, func(q *queue) bool { return q.lane == l })
}

func (c *crew) enqueue(f *file, w want) {
	i := c.queueOf(w.lane)
	if i < 0 {
		// A newcomer goes first, but not ahead of its address's turn.
		i = max(slices.IndexFunc(c.queues, func(q *queue) bool { return q.from == w.from }), 0)
		c.queues = slices.Insert(c.queues, i, &queue{lane: w.lane})
	}
	q, e := c.queues[i], entry{w.order, f}
	if at, found := q.find(e); !found {
		q.entries = slices.Insert(q.entries, at, e)
	}
}

func (c *crew) dequeue(f *file, w want) {
	i := c.queueOf(w.lane)
	if i < 0 {
		return
	}
	q := c.queues[i]
	if at, found := q.find(entry{w.order, f}); found {
		q.entries = slices.Delete(q.entries, at, at+1)
	}
	if len(q.entries) == 0 {
		c.queues = slices.Delete(c.queues, i, i+1)
	}
}

// served sends a queue to the back, behind the others of its address, so that addresses take turns and so do the clients at each.
func (c *crew) served(q *queue) {
	q.taken = 0
	var kin []*queue
	c.queues = slices.DeleteFunc(c.queues, func(other *queue) bool {
		if other != q && other.from == q.from {
			kin = append(kin, other)
		}
		return other.from == q.from
	})
	if c.queues = append(c.queues, kin...); len(q.entries) > 0 {
		c.queues = append(c.queues, q)
	}
}
