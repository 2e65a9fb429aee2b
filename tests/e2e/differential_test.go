package e2e_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"aptriever/tests/rig"
)

var repositories = flag.Int("repositories", 20, "how many repositories the differential test generates")

// A failure is replayed by its name: -run 'TestWhateverWorksDirect/seed_7$'.
func TestWhateverWorksDirectWorksThroughAptriever(t *testing.T) {
	seeds := map[string]uint64{}
	for seed := range uint64(*repositories) {
		seeds[fmt.Sprint("seed ", seed)] = seed
	}
	each(t, seeds, func(t *testing.T, seed uint64) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		s := start(t, d.plan(t))
		direct, through := s.directApt(), s.apt()
		compare := func(g *rig.Generation) {
			t.Log("going direct, where a failure is the generator's fault")
			direct.Sync(g)
			t.Log("going through aptriever")
			through.Sync(g)
			if got, want := through.Available(), direct.Available(); got != want {
				t.Fatalf("apt's lists differ; through aptriever:\n%s\ndirect:\n%s", got, want)
			}
		}
		compare(s.repo.Current())
		compare(s.repo.Publish(d.changes(s.repo.Current())...))
	})
}

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some picks at least one.
func some[T any](d dice, choices ...T) []T {
	d.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:1+d.IntN(min(len(choices), 3))]
}

func names[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

func (d dice) plan(t *testing.T) plan {
	wayIn, quirkNames := pick(d, names(ways)...), some(d, names(originQuirks)...)
	var quirks []rig.Behaviour
	for _, name := range quirkNames {
		quirks = append(quirks, originQuirks[name])
	}
	p := plan{layout: d.layout(), way: ways[wayIn], mirrors: mirrors(rig.All(quirks...))}
	for i := range 2 + d.IntN(5) {
		p.packages = append(p.packages, d.newPackage(i))
	}
	p.packages[0].Source = d.oneIn(2)
	t.Logf("way in: %s\nthe origin: %q\nlayout: %+v\npackages: %+v", wayIn, quirkNames, p.layout, p.packages)
	return p
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) layout() rig.Layout {
	l := rig.Layout{
		Flat:         pick(d, "", "", "", "/", "./", "binary/"),
		Components:   pick(d, "main", "main", "updates/main"),
		Signing:      pick(d, rig.InlineAndDetached, rig.Inline, rig.Detached, rig.Unsigned),
		Hashes:       some(d, rig.SHA256, rig.SHA512),
		Compressions: some(d, rig.Plain, rig.Gzip, rig.XZ, rig.Zstd, rig.Bzip2),
		ByHash:       d.oneIn(2),
		PDiffs:       d.oneIn(4),
		Undated:      d.oneIn(8),
	}
	if d.oneIn(2) {
		l.Hashes = append(l.Hashes, rig.MD5)
	}
	return l
}

func (d dice) newPackage(i int) rig.Package {
	p := rig.Package{
		Name:    fmt.Sprint(pick(d, "tool", "g++-", "lib.net"), i),
		Version: pick(d, "1.0", "1:2.0-1", "3.0~rc1", "4.0+dfsg"),
		Size:    pick(d, 0, kB, 50*kB, 700*kB),
	}
	if d.oneIn(3) {
		p.File = fmt.Sprintf(pick(d, "My App %d.deb", "app+%d~latest.deb", "download-%d"), i)
	}
	return p
}

// changes adds a package, and rebuilds one with or without a new version.
func (d dice) changes(g *rig.Generation) []rig.Package {
	rebuilt := pick(d, g.Packages...)
	rebuilt.Seed++
	rebuilt.Version += pick(d, "", "+b1")
	return []rig.Package{rebuilt, d.newPackage(len(g.Packages))}
}
