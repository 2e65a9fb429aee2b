package main

import (
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

func isGenerated(w scenario.Work) bool { return w.Generated != scenario.Generated{} }

// generatedSuite takes the place of the one suite that lean work asks for.
func generatedSuite(g scenario.Generated) world.Suite {
	return suiteOf(corpusSuites[0], uneven("made-up", g.Packages, g.KB))
}

func suiteOf(name string, packages []rig.Package) world.Suite {
	return world.Suite{Tree: scenario.Debian, Name: name, Date: time.Now().Add(-time.Hour), AMD64: packages}
}

// uneven describes packages of an average size. Most are small, and a few have most of the bytes.
func uneven(prefix string, n, kb int) []rig.Package {
	shares := []float64{0.2, 0.6, 3.5, 0.1, 1.2, 0.4}
	packages := rig.Packages(prefix, n, 0)
	for i := range packages {
		packages[i].Size = int(shares[i%len(shares)] * float64(kb) * 1000)
	}
	return packages
}

// debianLike describes packages whose sizes are log-normal, as Debian's are: half are under 60 kB,
// and 600 come to 200 MB.
func debianLike(prefix string, n int) []rig.Package {
	const median, spread = 60_000, 1.87
	packages := rig.Packages(prefix, n, 0)
	for i, rank := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		deviations := math.Sqrt2 * math.Erfinv(float64(2*rank+1)/float64(n)-1)
		packages[i].Size = int(median * math.Exp(spread*deviations))
	}
	return packages
}

// renewed gives a suite's next release, with a new version of each package.
func renewed(s world.Suite) world.Suite {
	s.Date, s.AMD64 = s.Date.Add(30*time.Minute), slices.Clone(s.AMD64)
	for i := range s.AMD64 {
		s.AMD64[i].Version = "2.0"
	}
	return s
}

// installing is the job of a machine that wants generated packages, and subscribes to some suites.
func installing(packages []rig.Package, from ...world.Suite) *job {
	j := &job{Args: []string{"install", "-y"}}
	for _, p := range packages {
		name := world.PoolPath(p, "amd64")
		j.Args = append(j.Args, p.Name)
		j.Debs = append(j.Debs, deb{Path: name, Name: path.Base(name), Size: int64(len(p.Deb()))})
	}
	for _, s := range from {
		j.Suites = append(j.Suites, s.Name)
	}
	return j
}
