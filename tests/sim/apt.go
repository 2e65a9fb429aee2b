package sim

import (
	"time"

	"aptriever/domain/release"
	"aptriever/domain/schedule"
)

// apt's own pace, from the benchmark's local mirror.
const (
	aptRate     = 190e6                   // bytes a second that it hashes and writes
	aptPerFile  = 1100 * time.Microsecond // for each package
	aptRedirect = 400 * time.Microsecond  // to show its next request
	aptPipeline = 10
	// AptStart is what a command takes before its first request and after its last.
	AptStart = 400 * time.Millisecond
	// aptLists is what an update takes after its last download.
	aptLists = 2 * time.Second
)

func aptTime(size int64) time.Duration { return aptPerFile + seconds(float64(size)/aptRate) }

// update asks for the releases one after another, and then for the indexes.
func (d *daemon) update(suite int, done func()) {
	if suite < d.world.Suites {
		d.elect(suite, func(decision release.Decide) {
			d.result.elected(decision)
			if suite == 0 {
				d.sweep()
			}
			d.update(suite+1, done)
		})
		return
	}
	fills := make([]*fill, len(d.world.Indexes))
	for i, size := range d.world.Indexes {
		fills[i] = d.newFill(-1, size)
	}
	d.download(fills, done)
}

// download shows a client's whole list, and then reads it: the small packages, and then the large.
func (d *daemon) download(fills []*fill, done func()) {
	client := schedule.ClientID(d.number())
	var first, later []*fill
	for i, f := range fills {
		if d.isLater(f) {
			later = append(later, f)
		} else {
			first = append(first, f)
		}
		d.after(time.Duration(i)*aptRedirect, func() { d.want(f, client, i) })
	}
	d.after(time.Duration(len(fills)+len(later))*aptRedirect, func() { d.read(append(first, later...), done) })
}

func (d *daemon) read(fills []*fill, done func()) {
	if len(fills) == 0 {
		done()
		return
	}
	f, turn := fills[0], d.now
	f.whenEnded(func() {
		if f.failure.Failed() {
			d.result.Failures = append(d.result.Failures, f.failure)
		}
		// A file that takes long is read while it grows.
		began := min(d.now, turn+d.k.VerifyFirst)
		if f.size >= d.k.StreamFrom && !f.doubted {
			began = turn
		}
		d.at(max(began+aptTime(f.size), f.readBy), func() { d.read(fills[1:], done) })
	})
}

// Direct gives the time in which the clients fetch their packages from one mirror, each on its own connection.
func Direct(w *World, mirror int, began time.Duration) time.Duration {
	n, left := newNetwork(w), len(w.Clients)
	for _, c := range w.Clients {
		n.at(began+c.Start, func() { n.fetchDirect(&line{network: n, mirror: mirror}, c.Files, func() { left-- }) })
	}
	n.run(runLimit, func() bool { return left == 0 })
	return n.now - began
}

func (n *network) fetchDirect(l *line, files []int, done func()) {
	var busy time.Duration // until apt has taken in what has come
	asked, read := 0, 0
	var ask func()
	ask = func() {
		if asked == len(files) {
			return
		}
		r := &request{file: files[asked], size: n.world.Files[files[asked]], answered: func(answer) {}}
		r.received = func(bytes int64) { busy = max(busy, n.now) + seconds(float64(bytes)/aptRate) }
		r.ended = func(bool) {
			busy = max(busy, n.now) + aptPerFile
			if read++; read == len(files) {
				n.at(busy, done)
			}
			n.at(busy, ask)
		}
		asked++
		l.send(r)
	}
	for range aptPipeline {
		ask()
	}
}
