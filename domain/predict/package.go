// Package predict guesses what clients will ask for next.
package predict

import (
	"strings"

	"aptriever/domain/route"
)

// A Rank is how basic a Debian package is.
type Rank uint8

// The ranks that debootstrap goes by.
const (
	Optional Rank = iota
	Important
	Required
)

// A Package is what an index says of one, as far as guesses need it.
type Package struct {
	Name     string
	File     route.Path // under the index's root
	Size     int64
	Rank     Rank
	Skipped  bool   // clients do not fetch it
	Needs    string // names, with spaces between
	Provides string
}

// Footprint is about how many bytes of memory p takes.
func (p *Package) Footprint() int {
	const itself = 80
	return itself + len(p.Name) + len(p.File) + len(p.Needs) + len(p.Provides)
}

// A Shelf is the packages of one index.
type Shelf struct {
	Root     route.Path
	Packages []Package
}

// DebianNames gives the names in a field like Depends. A choice among several is left out, as it cannot be guessed.
func DebianNames(field string) string {
	var names []string
	for relation := range strings.SplitSeq(field, ",") {
		if name := cutAny(strings.TrimSpace(relation), " (:"); name != "" && !strings.Contains(relation, "|") {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// AlpineNames gives the names in a field like D, without the conflicts.
func AlpineNames(field string) string {
	var names []string
	for relation := range strings.FieldsSeq(field) {
		if relation[0] != '!' {
			names = append(names, cutAny(relation, "<>=~"))
		}
	}
	return strings.Join(names, " ")
}

func cutAny(text, stops string) string {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return text[:i]
	}
	return text
}

// Identity gives what all versions of a package's file have in common, or "" if it is named otherwise.
func Identity(p route.Path) string {
	if name, isAlpine := strings.CutSuffix(p.Base(), ".apk"); isAlpine {
		if parts := strings.Split(name, "-"); len(parts) > 2 {
			return string(p.Dir()) + "/" + strings.Join(parts[:len(parts)-2], "-")
		}
	} else if parts := strings.Split(p.Base(), "_"); len(parts) == 3 {
		return parts[0] + "_" + parts[2]
	}
	return ""
}

// A graph says which packages need which.
type graph struct {
	packages []*Package
	roots    []route.Path
	byName   map[string]int
}

func newGraph(shelves []Shelf) *graph {
	g := &graph{byName: map[string]int{}}
	for _, s := range shelves {
		for i := range s.Packages {
			g.byName[s.Packages[i].Name] = len(g.packages)
			g.packages, g.roots = append(g.packages, &s.Packages[i]), append(g.roots, s.Root)
		}
	}
	for i, p := range g.packages {
		for name := range strings.FieldsSeq(p.Provides) {
			if known, taken := g.byName[name]; !taken || g.packages[known].Name != name && p.Rank > g.packages[known].Rank {
				g.byName[name] = i
			}
		}
	}
	return g
}

func (g *graph) path(i int) route.Path { return g.roots[i].Join(g.packages[i].File) }

func (g *graph) find(p route.Path) (int, bool) {
	name := strings.TrimPrefix(Identity(p), string(p.Dir())+"/")
	if !strings.HasSuffix(string(p), ".apk") {
		name, _, _ = strings.Cut(name, "_")
	}
	i, ok := g.byName[strings.ReplaceAll(name, "%2b", "+")]
	return i, ok
}

func (g *graph) needs(i int) (needed []int) {
	for name := range strings.FieldsSeq(g.packages[i].Needs) {
		if j, ok := g.byName[name]; ok {
			needed = append(needed, j)
		}
	}
	return needed
}

// reach gives all that some packages lead to, themselves included, each after those it leads to.
func reach(from []int, next func(int) []int) (order []int) {
	visited := map[int]bool{}
	var visit func(int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, j := range next(i) {
			visit(j)
		}
		order = append(order, i)
	}
	for _, i := range from {
		visit(i)
	}
	return order
}
