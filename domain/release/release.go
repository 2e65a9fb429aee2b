// Package release reads release files, remembers them, and elects the one that clients are given.
package release

import (
	"maps"
	"strings"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/route"
)

// MaxSize is the largest release file, and is apt's own limit.
const MaxSize = 10_000_000

// The names of release files.
const (
	Inline    = "InRelease"
	Plain     = "Release"
	Signature = "Release.gpg"
	Alpine    = "APKINDEX.tar.gz" // release and index in one
)

// IsAlpine reports whether a release path is that of an Alpine repository.
func IsAlpine(p route.Path) bool { return p.Base() == Alpine }

// PathOf gives the path that a release file is elected under: a detached signature goes with its Release.
func PathOf(p route.Path) (route.Path, bool) {
	switch p.Base() {
	case Inline, Alpine:
		return p, true
	case Plain, Signature:
		// Each folder of indexes has a small file of the same name, which is an index like the others.
		_, inDists := p.Before("dists")
		folder := p.Dir().Base()
		return p.Dir().Join(Plain), !inDists || folder != "source" && !strings.HasPrefix(folder, "binary-")
	}
	return "", false
}

// SuiteOf gives the archive root and the suite's name in a release path. A flat repository has no name.
func SuiteOf(p route.Path) (root route.Path, suite string) {
	if IsAlpine(p) {
		return p.Dir().Dir(), ""
	}
	root, ok := p.Before("dists")
	if !ok {
		return p.Dir(), ""
	}
	name, _ := p.Dir().Under(root.Join("dists"))
	return root, string(name)
}

// A Release is what a release file says.
type Release struct {
	Origin, Label   string
	Suite, Codename string
	Date            time.Time // zero: none that can be read
	ValidUntil      time.Time
	ByHash          bool

	files    map[route.Path]*File
	byDigest map[digest.Digest]*File
}

// A File is an index that a release lists.
type File struct {
	Name           route.Path // under the release's folder
	digest.Listing            // by the preferred algorithm
	Strongest      digest.Digest
}

// ByHashName is the name that apt asks for f by, where the release offers such names.
func (f *File) ByHashName() route.Path {
	return f.Name.Dir().Join(route.Path("by-hash/" + f.Strongest.Algorithm().String() + "/" + f.Strongest.Hex()))
}

// Find finds an index by its plain or its by-hash name.
func (r *Release) Find(name route.Path) (*File, bool) {
	if d, ok := name.ByHash(); ok {
		f, ok := r.byDigest[d]
		return f, ok
	}
	f, ok := r.files[name]
	return f, ok
}

// Files gives all indexes by name. The caller must not change the map.
func (r *Release) Files() map[route.Path]*File { return r.files }

// Expired reports whether r is past its Valid-Until.
func (r *Release) Expired(now time.Time) bool {
	return !r.ValidUntil.IsZero() && now.After(r.ValidUntil)
}

// Contradicts reports whether r names another suite than the one in its path.
func (r *Release) Contradicts(suite string) bool {
	for _, name := range []string{r.Suite, r.Codename} {
		if strings.HasPrefix(suite+"/", name+"/") { // buster/updates calls itself buster
			return false
		}
	}
	return suite != "" && r.Suite+r.Codename != ""
}

// SameSource reports whether two releases say that they come from the same archive.
func (r *Release) SameSource(other *Release) bool {
	return r.Origin != "" && r.Origin == other.Origin && r.Label == other.Label
}

// SameFiles reports whether two releases are of one date, and list the same indexes.
func (r *Release) SameFiles(other *Release) bool {
	return r.Date.Equal(other.Date) && maps.EqualFunc(r.files, other.files, func(a, b *File) bool { return *a == *b })
}
