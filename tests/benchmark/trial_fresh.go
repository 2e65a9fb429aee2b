package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

const (
	frozenMirrors = 5
	mostUpdates   = 4 // a release that takes more counts as never seen
)

// A channel is a suite as untouched sources name it. They are generated, as Debian's own cannot be published again.
type channel struct {
	host, tree, suite, keyring string
	within                     float64 // updates
}

var channels = []channel{
	{"ftp.debian.org", scenario.Debian, "trixie", world.DebianKeyring, 2},
	{"security.debian.org", scenario.DebianSecurity, "trixie-security", world.DebianKeyring, 1},
	{"archive.ubuntu.com", scenario.Ubuntu, "noble-updates", world.UbuntuKeyring, 2},
	{"security.ubuntu.com", scenario.Ubuntu, "noble-security", world.UbuntuKeyring, 1},
}

// fresh lets the daemon grow fond of the nearest mirrors, which then miss a release.
func (s *study) fresh(ctx context.Context) (figures []figure) {
	c := s.enter(aptrieverZero, "zero")
	s.rearrange(ctx, freezeNearest)
	for range 2 { // the second pushes out what an earlier round left with the laggards
		s.publish("1", time.Now().Add(-world.Lag))
	}
	s.during(ctx, c, func(daemon) {
		s.work(ctx, c, func(m *machine, ctx context.Context) {
			s.subscribe(m)
			for range 2 { // the first grows the pools, the second uses them
				m.runUpdate(ctx)
				s.settle(ctx)
			}
			s.publish("2", time.Now())
			figures = s.countUpdates(ctx, m)
		})
	})
	return figures
}

func freezeNearest(s *scenario.Scenario) {
	nearest := slices.DeleteFunc(s.Ranking(), func(i int) bool { return !s.Mirrors[i].Listed })
	slices.SortFunc(nearest, func(a, b int) int { return cmp.Compare(s.Mirrors[a].RTT, s.Mirrors[b].RTT) })
	for _, i := range nearest[:min(len(nearest), frozenMirrors)] {
		s.Mirrors[i].Fault = scenario.Lagging
	}
}

// publish gives each suite one package, of its own name.
func (s *study) publish(version string, date time.Time) {
	for _, c := range channels {
		packages := []rig.Package{{Name: c.suite, Version: version}}
		s.check(s.world.Publish(world.Suite{Tree: c.tree, Name: c.suite, Date: date, AMD64: packages}))
	}
}

func (s *study) subscribe(m *machine) {
	var list strings.Builder
	for _, c := range channels {
		fmt.Fprintf(&list, "deb [signed-by=%s] http://%s/%s %s main\n", c.keyring, c.host, c.tree, c.suite)
	}
	s.check(writeFile(filepath.Join(m.apt.dir, "sources.list"), list.String()))
}

func (s *study) countUpdates(ctx context.Context, m *machine) (figures []figure) {
	for _, c := range channels {
		figures = append(figures, figure{What: "new " + c.suite + " seen after", Value: failed, Unit: "updates", Limit: c.within})
	}
	for update := 1.0; update <= mostUpdates && slices.ContainsFunc(figures, figure.failed); update++ {
		m.runUpdate(ctx)
		for i, c := range channels {
			_, err := m.apt.output(ctx, "apt-get", "download", "--print-uris", c.suite+"=2")
			if err == nil && figures[i].failed() {
				figures[i].Value = update
			}
		}
	}
	return figures
}
