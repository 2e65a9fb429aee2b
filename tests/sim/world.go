// Package sim drives the daemon's own machines on a fake clock, against a model of the network, the
// mirrors and apt. The simulator and the property tests share it. The same world gives the same run.
package sim

import (
	"time"

	"aptriever/tests/benchmark/scenario"
)

// A World is a site, its mirrors, and what its clients download.
type World struct {
	Name    string
	Seed    uint64 // of loss and jitter
	Link    scenario.Link
	Mirrors []scenario.Mirror // the first is the seed
	Pool    bool              // the mirrors come from a list, and are swept

	Suites  int     // each client's update asks for this many releases, one after another
	Indexes []int64 // and then for files of these sizes
	Files   []int64 // the packages' sizes
	Clients []Client
}

// A Client is one apt that downloads packages, after the first one's update.
type Client struct {
	Start time.Duration
	Files []int // in the order that it reads them
}

// Bytes is the size of the packages that at least one client wants.
func (w *World) Bytes() (sum int64) {
	wanted := make([]bool, len(w.Files))
	for _, c := range w.Clients {
		for _, i := range c.Files {
			if !wanted[i] {
				wanted[i], sum = true, sum+w.Files[i]
			}
		}
	}
	return sum
}

// Honest reports whether a mirror delivers every file in the end.
func Honest(m scenario.Mirror) bool {
	switch m.Fault {
	case scenario.Healthy, scenario.NoRanges, scenario.OneShot, scenario.Lagging:
		return true
	default:
		return false
	}
}

// lies reports whether a mirror sends bytes that are not the file's.
func lies(m scenario.Mirror) bool { return m.Fault == scenario.Corrupt || m.Fault == scenario.Portal }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// bytesPerSecond gives the payload that a capacity carries.
func bytesPerSecond(mbit float64) float64 { return mbit * 1e6 / 8 * mss / (mss + packetHead) }
