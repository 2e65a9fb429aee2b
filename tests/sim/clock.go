package sim

import (
	"container/heap"
	"time"
)

// epoch is when every run begins.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A clock runs what is due, in the order of time and then of asking.
type clock struct {
	now    time.Duration
	serial uint64
	agenda agenda
}

type appointment struct {
	at     time.Duration
	serial uint64
	do     func()
}

func (c *clock) time() time.Time { return epoch.Add(c.now) }

func (c *clock) at(t time.Duration, do func()) {
	c.serial++
	c.agenda = append(c.agenda, appointment{max(t, c.now), c.serial, do})
	heap.Fix(&c.agenda, len(c.agenda)-1)
}

func (c *clock) after(d time.Duration, do func()) { c.at(c.now+d, do) }

// run goes on until done, or a limit, and reports which. With nothing left to happen, it is not done.
func (c *clock) run(limit time.Duration, done func() bool) bool {
	for limit += c.now; !done(); {
		if len(c.agenda) == 0 || c.agenda[0].at > limit {
			return false
		}
		next := c.agenda[0]
		heap.Pop(&c.agenda)
		c.now = next.at
		next.do()
	}
	return true
}

// pass lets time go by.
func (c *clock) pass(d time.Duration) {
	over := false
	c.after(d, func() { over = true })
	c.run(d, func() bool { return over })
}

// An alarm is a Wake: setting it replaces the one set before.
type alarm struct{ serial int }

func (a *alarm) set(c *clock, at time.Time, ring func()) {
	a.serial++
	serial := a.serial
	c.at(at.Sub(epoch), func() {
		if a.serial == serial {
			ring()
		}
	})
}

type agenda []appointment

func (a *agenda) Len() int      { return len(*a) }
func (a *agenda) Swap(i, j int) { (*a)[i], (*a)[j] = (*a)[j], (*a)[i] }
func (a *agenda) Push(any)      { panic("at appends, which spares an allocation") }
func (a *agenda) Less(i, j int) bool {
	x, y := &(*a)[i], &(*a)[j]
	return x.at < y.at || x.at == y.at && x.serial < y.serial
}

func (a *agenda) Pop() any {
	*a = (*a)[:len(*a)-1]
	return nil
}
