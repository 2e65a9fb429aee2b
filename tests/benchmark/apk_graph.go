package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"aptriever/tests/rig"
)

// An apkGraph is a made-up distribution with the shape of a real one. Everything needs the C library. A few
// libraries are needed by many and most by few, by their shared objects' names. Some programs have data of their own.
type apkGraph struct {
	packages []rig.Apk
	needs    [][]int // by index, as all below
	programs []int
	random   *rand.Rand
}

// drawApks always gives the same graph for a size.
func drawApks(size int) *apkGraph {
	g := &apkGraph{random: rand.New(rand.NewPCG(1, 0))}
	libraries := size / 8
	g.addLibrary(nil)
	for i := 1; i < libraries; i++ {
		g.addLibrary(g.drawLibraries(i, 3))
	}
	for len(g.packages) < size {
		needs := g.drawLibraries(libraries, 6)
		if g.random.IntN(4) == 0 {
			needs = append(needs, g.add("%s-data", 15, nil))
		}
		g.programs = append(g.programs, g.add("%s", 15, needs))
	}
	return g
}

// drawLibraries gives the C library and some more of the first n, with the odds of Zipf's law.
func (g *apkGraph) drawLibraries(n, most int) []int {
	needs := []int{0}
	for range g.random.IntN(most + 1) {
		needs = append(needs, int(math.Pow(float64(n+1), g.random.Float64()))-1)
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

func (g *apkGraph) addLibrary(needs []int) {
	i := g.add("lib%s", 100, needs)
	g.packages[i].Provides = []string{sharedObject(g.packages[i]) + "=1"}
}

func sharedObject(p rig.Apk) string { return "so:" + p.Name + ".so.1" }

// add draws the name, so that the order of names tells nothing.
func (g *apkGraph) add(pattern string, medianKB float64, needs []int) int {
	p := rig.Apk{Name: fmt.Sprintf(pattern, fmt.Sprintf("x%010x", g.random.Uint64()>>24))}
	p.Size = int(medianKB * 1000 * math.Exp(1.1*g.random.NormFloat64()))
	for _, i := range needs {
		name := g.packages[i].Name
		if g.packages[i].Provides != nil {
			name = sharedObject(g.packages[i])
		}
		p.Depends = append(p.Depends, name)
	}
	slices.Sort(p.Depends)
	g.packages, g.needs = append(g.packages, p), append(g.needs, needs)
	return len(g.packages) - 1
}

// choose names programs that come to so many packages with all that they need.
func (g *apkGraph) choose(count int) (names []string) {
	installed := map[int]bool{}
	for _, i := range g.programs {
		with := maps.Clone(installed)
		if g.install(i, with); len(with) <= count {
			installed, names = with, append(names, g.packages[i].Name)
		}
	}
	return names
}

// addApplication adds a program that comes to so many packages with its libraries, and gives its name.
func (g *apkGraph) addApplication(count int) string {
	installed, needs := map[int]bool{}, []int{}
	for len(installed) < count-1 {
		for _, i := range g.drawLibraries(g.programs[0]-1, 1) {
			with := maps.Clone(installed)
			if g.install(i, with); len(with) > len(installed) && len(with) < count {
				installed, needs = with, append(needs, i)
			}
		}
	}
	return g.packages[g.add("%s", 500, needs)].Name
}

func (g *apkGraph) install(i int, installed map[int]bool) {
	if !installed[i] {
		installed[i] = true
		for _, needed := range g.needs[i] {
			g.install(needed, installed)
		}
	}
}
