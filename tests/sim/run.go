package sim

import (
	"fmt"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/tuning"
)

// runLimit ends a run that will not end.
const runLimit = 6 * time.Hour

// A Result is what one run came to.
type Result struct {
	Update, Fetch time.Duration // without apt's own time before and after
	Began         time.Duration // the fetch
	Crossed       int64         // bytes over the link during the fetch
	Wasted        int64         // bytes that came twice
	Releases      []time.Time   // the date of each release that was served
	Failures      []pool.Failure
	Benched       []int    // mirrors
	Violations    []string // of what must hold in every world
	Trace         uint64   // a hash of the commands
	Strokes       []Stroke
}

// A Stroke is one request, for drawing.
type Stroke struct {
	Mirror                int
	Sent, Answered, Ended time.Duration
	Cause                 pool.Cause
	Duplicate, Errand     bool
}

func (r *Result) violate(format string, args ...any) {
	r.Violations = append(r.Violations, fmt.Sprintf(format, args...))
}

func (r *Result) elected(d release.Decide) {
	if d.Failure.Failed() {
		r.Failures = append(r.Failures, d.Failure)
	} else {
		r.Releases = append(r.Releases, d.Body.Date)
	}
}

// Run updates and fetches with an empty cache, so many times, and gives the last. Scores carry over.
func Run(w *World, k *tuning.Constants, runs int) *Result {
	d := newDaemon(newNetwork(w), k, &Result{})
	for range runs - 1 {
		d.once()
		d.rest()
	}
	d.once()
	return d.result
}

func (d *daemon) once() {
	*d.result = Result{Violations: d.result.Violations}
	r := d.result
	d.timed(&r.Update, func(done func()) { d.update(0, done) })
	d.pass(aptLists + AptStart)
	crossed := d.crossed
	r.Began, r.Wasted = d.now, 0
	d.timed(&r.Fetch, d.fetch)
	r.Crossed = d.crossed - crossed
	d.audit()
}

// rest lets the connections go, as between one day's upgrade and the next. The paths start afresh.
func (d *daemon) rest() {
	d.pass(time.Minute)
	for _, e := range d.set.Endpoints() {
		for slot := range d.k.CrowdLines {
			if l := d.lines[lineKey{e.Destination, slot}]; l != nil {
				l.close()
			}
		}
	}
	clear(d.paths)
	d.pass(2 * time.Hour)
}

func (d *daemon) timed(took *time.Duration, start func(done func())) {
	began, ended := d.now, false
	start(func() { ended = true })
	if !d.run(runLimit, func() bool { return ended }) {
		d.result.violate("the run did not end")
	}
	*took = d.now - began
}

func (d *daemon) fetch(done func()) {
	fills, left := make([]*fill, len(d.world.Files)), len(d.world.Clients)
	for _, c := range d.world.Clients {
		var list []*fill
		for _, i := range c.Files {
			if fills[i] == nil {
				fills[i] = d.newFill(i, d.world.Files[i])
			}
			list = append(list, fills[i])
		}
		d.after(c.Start, func() {
			d.download(list, func() {
				if left--; left == 0 {
					done()
				}
			})
		})
	}
}

// audit checks what must hold when the clients are done.
func (d *daemon) audit() {
	r, allowed := d.result, len(d.links)
	if !d.run(10*time.Minute, d.scheduler.Idle) {
		r.violate("the scheduler is still at work, ten minutes after its last client")
	}
	if d.set.Sole() {
		allowed *= min(max(d.k.OriginLines, len(d.world.Clients)), d.k.CrowdLines)
	}
	for i, m := range d.set.Mirrors {
		if d.servers[i].most > allowed {
			r.violate("mirror %d had %d connections at once", i, d.servers[i].most)
		}
		for _, e := range m.Endpoints {
			if !e.BenchedUntil.IsZero() {
				r.Benched = append(r.Benched, i)
			}
			if e.BenchReason.Cause == pool.Wrong && !lies(d.world.Mirrors[i]) {
				r.violate("mirror %d never lied, and was benched for it", i)
			}
		}
	}
	r.Trace = d.trace.Sum64()
}
