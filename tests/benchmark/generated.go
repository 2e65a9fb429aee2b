package main

import (
	"path"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

func isGenerated(w scenario.Work) bool { return w.Generated != scenario.Generated{} }

// generatedSuite takes the place of the one suite that lean work asks for.
func generatedSuite(g scenario.Generated) world.Suite {
	// Most packages are small, and a few have most of the bytes. The shares average 1.
	shares := []float64{0.2, 0.6, 3.5, 0.1, 1.2, 0.4}
	packages := rig.Packages("made-up", g.Packages, 0)
	for i := range packages {
		packages[i].Size = int(shares[i%len(shares)] * float64(g.KB) * 1000)
	}
	return world.Suite{Tree: scenario.Debian, Name: corpusSuites[0], Date: time.Now(), AMD64: packages}
}

func generatedJob(g scenario.Generated) *job {
	j := &job{Args: []string{"install", "-y"}}
	for _, p := range generatedSuite(g).AMD64 {
		name := world.PoolPath(p, "amd64")
		j.Args = append(j.Args, p.Name)
		j.Debs = append(j.Debs, deb{Path: name, Name: path.Base(name), Size: int64(len(p.Deb()))})
	}
	return j
}
