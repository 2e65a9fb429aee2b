package endure_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"aptriever/tests/rig"
)

var soakTime = flag.Duration("soak", 20*time.Minute, "how long the soak lasts")

const soakRate = 4 * MB

// A gauge is something that must not grow. Slack is its noise, on top of a tenth.
type gauge struct {
	name    string
	slack   float64
	read    func() float64
	samples []float64
}

func TestSoak(t *testing.T) {
	s := newSite(t, rig.Config{CacheMaxBytes: 15 * MB}, assorted(100, 2*MB), 5, soakRate)
	s.machines = 250 // the daemon remembers a little of each, so all must have come in the first quarter
	l := s.steady(time.Second)
	l.repeat(10*time.Second, s.republish)
	l.repeat(5*time.Second, s.upsetMirror)
	l.repeat(2*time.Second, func() { s.vanish(l.ctx) })

	gauges, began := s.gauges(), time.Now()
	for time.Since(began) < *soakTime {
		time.Sleep(5 * time.Second)
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
		}
	}
	l.stop()
	for _, g := range gauges {
		g.expectFlat(t)
	}
	t.Logf("%v; %.1f %% of a core; %d files verified", &s.tally, 100*s.metric("process_cpu_seconds_total")/soakTime.Seconds(), s.verify())
}

func (s *site) gauges() []*gauge {
	return []*gauge{
		{name: "resident MiB", slack: 1, read: func() float64 { return s.metric("process_resident_memory_bytes") / MiB }},
		{name: "heap goal MiB", slack: 1, read: func() float64 { return s.metric("go_memstats_next_gc_bytes") / MiB }},
		{name: "goroutines", slack: 5, read: func() float64 { return s.metric("go_goroutines") }},
		{name: "descriptors", slack: 5, read: func() float64 { return s.metric("process_open_fds") }},
		{name: "temporary files", slack: 5, read: func() float64 { i := s.inventory(); return float64(i.Temporary + i.Drafts) }},
		{name: "records", slack: 2, read: func() float64 { return float64(s.inventory().Records) }},
	}
}

// expectFlat compares the medians of the second and the last quarter. In the first, things settle.
func (g *gauge) expectFlat(t *testing.T) {
	var quarters [4]float64
	for i := range quarters {
		quarters[i] = median(g.samples[i*len(g.samples)/4 : (i+1)*len(g.samples)/4])
	}
	t.Logf("%-16s by quarter: %.1f", g.name, quarters)
	if quarters[3] > 1.1*quarters[1]+g.slack {
		t.Errorf("the number of %s grows", g.name)
	}
}

// upsetMirror gives a mirror a new fault, or none. The last mirror stays sound.
func (s *site) upsetMirror() {
	faults := []rig.Behaviour{
		rig.Honest, rig.Honest, rig.Honest, rig.Corrupt, rig.LoginPage, rig.Status(http.StatusServiceUnavailable), rig.Gaps,
		rig.Cut(10 * kB), rig.Stall(10 * kB), rig.Delay(2 * time.Second), rig.IgnoreRanges, rig.Chunked, rig.CloseEach, rig.Redirect,
	}
	m := s.mirrors[rand.N(len(s.mirrors)-1)]
	m.Behave(some(faults, 1)[0], rig.Throttle(soakRate))
	if m.Freeze(nil); rand.N(5) == 0 {
		m.Freeze(s.repo.Current())
	}
}

// vanish is a client that leaves in the middle of its upgrade.
func (s *site) vanish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, rand.N(100*time.Millisecond))
	defer cancel()
	_ = s.newClient().upgrade(ctx, 10)
}
