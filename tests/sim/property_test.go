// The race detector finds nothing in one goroutine, and would make these ten times slower.
//go:build !race

package sim_test

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aptriever/domain/tuning"
	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/sim"
)

func TestMain(m *testing.M) {
	// The same worlds every time, unless the command line asks for others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// forWorlds checks a property. A world that fails it replays with: go run ./cmd/simulate run KIND:SEED.
func forWorlds(t *testing.T, kind sim.Kind, property func(*rapid.T, *sim.World)) {
	t.Helper()
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := sim.Draw(kind, rapid.Uint64().Draw(t, "seed"))
		t.Log("world", w.Name)
		property(t, w)
	})
}

func run(w *sim.World, runs int) *sim.Result { return sim.Run(w, tuning.Default(), runs) }

// The violations are: a file that ends twice, with a gap or with wrong bytes; a second connection to
// a mirror; a watermark that falls; a bench for a lie that was not told; work that never ends.
func TestNothingIsViolatedAndOneHonestMirrorIsEnough(t *testing.T) {
	forWorlds(t, sim.Rough, func(t *rapid.T, w *sim.World) {
		if r := run(w, 2); len(r.Violations)+len(r.Failures) > 0 {
			t.Fatal(r.Violations, r.Failures)
		}
	})
}

func TestWithNoHonestMirrorFilesFailAndNoWrongOneIsDelivered(t *testing.T) {
	forWorlds(t, sim.Rough, func(t *rapid.T, w *sim.World) {
		for i := range w.Mirrors {
			w.Mirrors[i].Fault = []scenario.Fault{scenario.Corrupt, scenario.Portal, scenario.Dead}[(w.Seed+uint64(i))%3]
		}
		if r := run(w, 1); len(r.Violations) > 0 || len(r.Failures) < len(w.Files) {
			t.Fatal(r.Violations, len(r.Failures), "failures of", len(w.Files))
		}
	})
}

func TestASatelliteLinkFailsNoFileAndBenchesNobody(t *testing.T) {
	forWorlds(t, sim.Satellite, func(t *rapid.T, w *sim.World) {
		if r := run(w, 1); len(r.Violations)+len(r.Failures)+len(r.Benched) > 0 {
			t.Fatal(r.Violations, r.Failures, "benched:", r.Benched)
		}
	})
}

// The laggards are nearest. Once an election has heard a fresh mirror, none of them wins again.
func TestALaggardNeverBeatsAFreshEndpoint(t *testing.T) {
	forWorlds(t, sim.Rough, func(t *rapid.T, w *sim.World) {
		w.Link, w.Files, w.Clients = scenario.Link{Mbit: 100}, w.Files[:1], []sim.Client{{Files: []int{0}}}
		w.Mirrors[0].Fault = scenario.Healthy
		fresh := run(w, 1).Releases
		for range rapid.IntRange(1, 5).Draw(t, "laggards") {
			w.Mirrors = slices.Insert(w.Mirrors, 1, scenario.Mirror{RTT: 1, Mbit: 1000, Fault: scenario.Lagging})
		}
		r := run(w, 2)
		if newest := slices.MaxFunc(fresh, time.Time.Compare); len(r.Violations) > 0 || !r.Releases[0].Equal(newest) || !r.Releases[1].Equal(newest) {
			t.Fatal(r.Violations, r.Releases, "are not", newest)
		}
	})
}

func TestTheSameSeedGivesTheSameCommands(t *testing.T) {
	forWorlds(t, sim.Rough, func(t *rapid.T, w *sim.World) {
		if first, again := run(w, 1), run(sim.Draw(sim.Rough, w.Seed), 1); !reflect.DeepEqual(first, again) {
			t.Fatal("traces", first.Trace, again.Trace)
		}
	})
}

// A survey of many more worlds than these tests draw has found these hard.
func TestHardWorlds(t *testing.T) {
	for seed, hardship := range map[uint64]string{
		74711: "after a dropout, an origin that lacks files is back first",
		86512: "the same, with many honest mirrors",
		44959: "the honest mirror is a suspect, and the only other one stalls",
	} {
		if r := run(sim.Draw(sim.Rough, seed), 1); len(r.Violations)+len(r.Failures) > 0 || r.Fetch > time.Minute {
			t.Error(hardship, r.Violations, r.Failures, r.Fetch)
		}
	}
}
