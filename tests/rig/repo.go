package rig

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A Repo is an apt repository in memory, which changes by generations.
type Repo struct {
	Layout
	Key     *Key
	current atomic.Pointer[Generation]
}

// A Generation is all that a repository held at one time. It never changes.
// Like a real archive, it keeps earlier packages and by-hash files around.
type Generation struct {
	Packages []Package // those that its index lists, by name
	date     time.Time
	files    map[string]file
	history  []revision // of the Packages index, oldest first
}

type file struct {
	data     []byte
	etag     string
	modified time.Time
}

// NewRepo makes a repository with its own key, and publishes the packages.
func NewRepo(t testing.TB, layout Layout, packages ...Package) *Repo {
	t.Helper()
	if slices.Contains(layout.Compressions, Bzip2) {
		Need(t, "bzip2")
	}
	r := &Repo{Layout: layout.withDefaults(), Key: NewKey(t)}
	r.current.Store(&Generation{date: r.Date.Add(-generationGap), files: map[string]file{}})
	r.Publish(packages...)
	return r
}

// Current returns the newest generation.
func (r *Repo) Current() *Generation { return r.current.Load() }

// Publish makes a new generation that adds packages, or replaces those of the same name.
func (r *Repo) Publish(packages ...Package) *Generation {
	g := r.Current().next()
	g.Packages = merge(g.Packages, packages)
	for _, p := range packages {
		r.putPackage(g, p)
	}
	r.putRelease(g, r.putIndexes(g))
	r.current.Store(g)
	return g
}

// Suites are repositories that share a root, and so their mirrors.
type Suites []*Repo

// Current returns the files of all.
func (suites Suites) Current() *Generation {
	all := suites[0].Current().next()
	for _, r := range suites[1:] {
		maps.Copy(all.files, r.Current().files)
	}
	return all
}

// Sources returns the sources.list lines for the repository as served at a URL.
func (r *Repo) Sources(url string) string {
	trust := "signed-by=" + r.Key.Keyring
	if r.Signing == Unsigned {
		trust = "trusted=yes"
	}
	line := fmt.Sprintf("[%s] %s %s\n", trust, url, r.either(r.Suite+" main", r.Flat))
	if r.Current().hasSources() {
		return "deb " + line + "deb-src " + line
	}
	return "deb " + line
}

func (r *Repo) putPackage(g *Generation, p Package) {
	g.put(r.Path(p), p.Deb())
	if p.Source {
		for _, f := range p.sourceFiles() {
			g.put(strings.TrimPrefix(r.folder(p)+"/"+f.name, "./"), f.data)
		}
	}
}

func merge(old, added []Package) []Package {
	all := slices.Concat(added, old)
	slices.SortStableFunc(all, func(a, b Package) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b Package) bool { return a.Name == b.Name })
}

// File returns the bytes at a path from the root, or nil.
func (g *Generation) File(path string) []byte { return g.files[path].data }

// With returns a copy that has one more or one different file, and a release
// that knows nothing of it.
func (g *Generation) With(path string, data []byte) *Generation {
	changed := g.next()
	changed.put(path, data)
	return changed
}

func (g *Generation) next() *Generation {
	return &Generation{g.Packages, g.date.Add(generationGap), maps.Clone(g.files), slices.Clone(g.history)}
}

// put leaves the validators of an unchanged file as they are.
func (g *Generation) put(path string, data []byte) {
	if old, ok := g.files[path]; !ok || !bytes.Equal(old.data, data) {
		g.files[path] = newFile(data, g.date)
	}
}

func (g *Generation) hasSources() bool {
	return slices.ContainsFunc(g.Packages, func(p Package) bool { return p.Source })
}

func newFile(data []byte, modified time.Time) file {
	return file{data, `"` + MD5.Of(data) + `"`, modified}
}
