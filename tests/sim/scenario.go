package sim

import (
	"crypto/sha256"
	_ "embed" // for the sizes
	"encoding/json"
	"fmt"
	"slices"

	"aptriever/tests/benchmark/scenario"
)

// knownSizes has the sizes of the packages of each built-in scenario's work, in apt's order, under the
// name of the benchmark's saved job. task sizes writes it from the benchmark's corpus.
//
//go:embed sizes.json
var knownSizes []byte

// The sizes of Debian's indexes.
var (
	leanIndexes = []int64{8_790_000}
	allIndexes  = []int64{8_790_000, 6_110_000, 53_000, 48_000, 6_000, 21_000, 7_000, 5_000, 300_000, 180_000}
)

// FromScenario gives the world that the benchmark builds for a scenario.
func FromScenario(s *scenario.Scenario) (*World, error) {
	w := &World{Name: s.Name, Link: s.Link, Mirrors: s.Mirrors, Pool: s.World != nil, Suites: 3, Indexes: allIndexes}
	if s.Work.Lean {
		w.Suites, w.Indexes = 1, leanIndexes
	}
	var err error
	if made := s.Work.Generated; made.Packages > 0 {
		w.Indexes, w.Files = []int64{int64(made.Packages) * 150}, slices.Repeat([]int64{int64(made.KB) * 1000}, made.Packages)
	} else if w.Files, err = sizesOf(s.Work); err != nil {
		return nil, fmt.Errorf("scenario %s: %w", s.Name, err)
	}
	w.Clients = make([]Client, 1)
	for i := range w.Files {
		w.Clients[0].Files = append(w.Clients[0].Files, i)
	}
	return w, nil
}

func sizesOf(work scenario.Work) ([]int64, error) {
	var jobs map[string][]int64
	if err := json.Unmarshal(knownSizes, &jobs); err != nil {
		return nil, err
	}
	key, err := json.Marshal(work)
	if sizes := jobs[fmt.Sprintf("%x", sha256.Sum256(key))]; sizes != nil || err != nil {
		return sizes, err
	}
	return nil, fmt.Errorf("the sizes of its packages are not known: run the benchmark on it once, and then %q", "task sizes")
}
