package schedule

import (
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/span"
)

// A file is one listed file that is wanted. Each of its bytes is had, asked for, or open.
type file struct {
	id      FileID
	crew    *crew
	index   int // in the crew's files
	size    int64
	arch    string
	changes bool
	origin  *pool.Mirror
	since   time.Time
	wants   []want

	have      span.Set
	open      span.Set
	transfers []*transfer // on their lines
	withheld  bool
	checking  bool
	finished  bool

	attempts []*attempt       // the endpoints that have failed it
	resorts  []*pool.Endpoint // unhealthy, but all that it has left
	disowned bool             // its origin lacks it
	inquiry  inquiry
	report   report
}

type want struct {
	lane
	order uint64
}

func (f *file) whole() span.Span { return span.Span{To: f.size} }

func (f *file) untouched() bool { return f.open.Len() == f.size }

func (w Wanted) apply(s *Scheduler) {
	f := s.files[w.File]
	if f == nil {
		f = s.newFile(w)
	}
	if slices.ContainsFunc(f.wants, func(other want) bool { return other.client == w.Client }) {
		return
	}
	wanted := want{lane{w.Client, w.From, w.Later}, w.Order}
	f.wants = append(f.wants, wanted)
	f.crew.clients[w.Client]++
	if len(f.open) > 0 {
		f.crew.enqueue(f, wanted)
	}
}

func (s *Scheduler) newFile(w Wanted) *file {
	f := &file{id: w.File, crew: s.crew(w.Set), size: w.Size, arch: w.Arch, changes: w.Changes, origin: w.Origin, since: s.now}
	if f.origin == nil {
		f.origin = w.Set.Seed()
	}
	f.withheld, f.report.Prefetch = w.Withheld, w.Client == Prefetch
	s.files[f.id] = f
	f.crew.add(f)
	for _, kept := range w.Have {
		f.keep(kept, nil)
	}
	f.reopen()
	s.checkIfComplete(f)
	return f
}

func (e Recalled) apply(s *Scheduler) {
	f := s.files[e.File]
	if f == nil {
		return
	}
	if f.withheld = false; !e.Bytes.Empty() {
		f.keep(e.Bytes, nil)
	}
	f.reopen()
	s.checkIfComplete(f)
}

// keep records bytes that were written, and who sent them; nil is an earlier run.
func (f *file) keep(bytes span.Span, from *pool.Endpoint) {
	f.have.Add(bytes)
	f.inquiry.record(bytes, from)
}

// reopen works out the open bytes anew, after a transfer failed or bytes were discarded.
func (f *file) reopen() {
	open := f.have.Missing(f.whole())
	for _, t := range f.transfers {
		open.Remove(t.remaining())
	}
	f.setOpen(open)
}

// claim takes bytes out of the open ones.
func (f *file) claim(bytes span.Span) {
	open := slices.Clone(f.open)
	open.Remove(bytes)
	f.setOpen(open)
}

func (f *file) setOpen(open span.Set) {
	if f.finished || f.withheld {
		open = nil
	}
	was, is := len(f.open) > 0, len(open) > 0
	f.crew.open += open.Len() - f.open.Len()
	f.open = open
	if was == is {
		return
	}
	for _, w := range f.wants {
		if is {
			f.crew.enqueue(f, w)
		} else {
			f.crew.dequeue(f, w)
		}
	}
}

func (e Left) apply(s *Scheduler) {
	for _, c := range s.crews {
		for _, f := range slices.Clone(c.files) {
			s.leave(f, e.Client)
		}
	}
}

func (s *Scheduler) leave(f *file, client ClientID) {
	i := slices.IndexFunc(f.wants, func(w want) bool { return w.client == client })
	if i < 0 {
		return
	}
	left := f.wants[i]
	f.crew.dequeue(f, left)
	f.crew.unwant(client)
	f.wants = slices.Delete(f.wants, i, i+1)
	switch {
	case len(f.wants) > 0:
	case f.underWay():
		Wanted{File: f.id, Client: Prefetch, Order: left.order}.apply(s)
	default:
		s.finish(f, pool.Failf(pool.Withdrawn, "its client left"))
	}
}

// underWay reports whether a client could have begun to read f, or it is all asked for already.
// Bytes that a slow seat fetched far ahead do not count, or leaving would stop nothing.
func (f *file) underWay() bool { return !f.withheld && (len(f.open) == 0 || f.open[0].From > 0) }

func (e Abandoned) apply(s *Scheduler) {
	if f := s.files[e.File]; f != nil {
		s.finish(f, e.Failure)
	}
}

// finish ends a file. Its transfers stay on their lines until they end, or are worth a hang-up.
func (s *Scheduler) finish(f *file, failure pool.Failure) {
	f.finished = true
	f.setOpen(nil)
	f.crew.remove(f)
	delete(s.files, f.id)
	s.do(Finish{File: f.id, Failure: failure, Report: f.closeReport(s.now, failure)})
}
