package sim

import (
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
)

// hashRate is the bytes a second at which the end of a file is checked.
const hashRate = 1e9

// A fill stands for a file on disk: which bytes are written, and which of them are wrong.
type fill struct {
	id      schedule.FileID
	file    int // -1: an index
	size    int64
	have    span.Set
	wrong   span.Set
	asked   span.Set // of the transfers that are under way or have ended well
	hashed  int64
	doubted bool          // an endpoint that has not proved itself has a part in it
	readBy  time.Duration // the soonest that apt can have taken it in, given how it has grown

	ended   bool
	failure pool.Failure
	waiting []func()
}

func (d *daemon) newFill(file int, size int64) *fill {
	f := &fill{id: schedule.FileID(d.number()), file: file, size: size}
	d.fills[f.id] = f
	return f
}

func (d *daemon) want(f *fill, client schedule.ClientID, order int) {
	if !f.ended {
		d.step(schedule.Wanted{
			File: f.id, Client: client, Order: uint64(order), Later: d.isLater(f), //nolint:gosec // an index
			Set: d.set, Size: f.size, Changes: f.file < 0,
		})
	}
}

func (d *daemon) isLater(f *fill) bool { return f.file >= 0 && f.size >= d.k.LaterFrom }

func (f *fill) whenEnded(do func()) {
	if f.ended {
		do()
	} else {
		f.waiting = append(f.waiting, do)
	}
}

func (d *daemon) send(c schedule.Send) {
	f, at, wrong := d.fills[c.File], c.Range.From, false
	f.doubted = f.doubted || !c.Proven
	r := request{file: f.file, size: f.size}
	if c.Range.Len() < f.size {
		r.bytes = c.Range
	}
	judge := func(a answer) pool.Failure {
		wrong = a.wrong
		return a.Judge(c.Range, f.size)
	}
	t := d.start(c.Transfer, d.line(c.Endpoint, c.Slot), r, judge, func(n int64) span.Set {
		at += n
		if prefix := f.have.Prefix(); at-n <= prefix && prefix < at {
			f.readBy = max(f.readBy, d.now+aptTime(f.size-prefix))
		}
		kept := f.write(span.Span{From: at - n, To: at}, wrong)
		d.result.Wasted += n - kept.Len()
		return kept
	})
	t.stroke.Duplicate = f.asked.Missing(c.Range).Len() < c.Range.Len()
	f.asked.Add(c.Range)
	t.then = func(failure pool.Failure) {
		if failure.Failed() {
			f.asked.Remove(span.Span{From: at, To: c.Range.To})
		}
	}
}

func (f *fill) write(bytes span.Span, wrong bool) span.Set {
	if f.ended {
		return nil
	}
	kept := f.have.Missing(bytes)
	for _, s := range kept {
		if f.have.Add(s); wrong {
			f.wrong.Add(s)
		}
	}
	f.hashed = min(f.have.Prefix(), f.hashed+4*bytes.Len())
	return kept
}

func (f *fill) discard(spans span.Set) {
	for _, s := range spans {
		f.have.Remove(s)
		f.wrong.Remove(s)
		f.asked.Remove(s)
	}
	f.hashed = 0
}

func (d *daemon) check(c schedule.Check) {
	f := d.fills[c.File]
	if f.have.Prefix() != f.size {
		d.result.violate("file %d was checked with %d of %d bytes", f.id, f.have.Len(), f.size)
	}
	checked, pieces := schedule.Checked{File: c.File, Right: len(f.wrong) == 0}, c.IfWrong
	if checked.Right {
		pieces = c.IfRight
	}
	for _, piece := range pieces {
		checked.Sums = append(checked.Sums, uint64(f.wrong.Missing(piece).Len())) //nolint:gosec // a length
	}
	d.after(seconds(float64(f.size-f.hashed)/hashRate)+100*time.Microsecond, func() { d.step(checked) })
}

func (d *daemon) finish(c schedule.Finish) {
	f := d.fills[c.File]
	if f.ended || !c.Failure.Failed() && (f.have.Prefix() != f.size || len(f.wrong) > 0) {
		d.result.violate("file %d was delivered twice, with a gap, or with wrong bytes", f.id)
	}
	f.ended, f.failure = true, c.Failure
	for _, do := range f.waiting {
		d.after(0, do)
	}
}
