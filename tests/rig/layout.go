package rig

import (
	"cmp"
	"path"
	"time"
)

// Signing says which release files a repository has.
type Signing int

// The ways to sign a release.
const (
	InlineAndDetached Signing = iota // InRelease, Release and Release.gpg
	Inline                           // InRelease
	Detached                         // Release and Release.gpg
	Unsigned                         // Release
)

// A Layout is how a repository is arranged. The zero value is an ordinary one:
// dists/stable/main, signed both ways, with SHA-256 and gzip.
type Layout struct {
	Flat         string // the suite of a flat repository: "/", "./" or "binary/"
	Suite        string // of any other; default "stable"
	Components   string // what the release calls its component; clients always say "main"
	Signing      Signing
	Hashes       []Hash
	Compressions []Compression // the forms in which indexes are served
	ByHash       bool
	PDiffs       bool
	Date         time.Time     // of the first generation; default a month ago
	Undated      bool          // leave Date out of the release
	ValidFor     time.Duration // from Date to Valid-Until; default for ever
}

// generationGap is longer than the freshness window, so that a mirror which is
// one generation behind is a laggard.
const generationGap = 48 * time.Hour

func (l Layout) withDefaults() Layout {
	if l.Hashes == nil {
		l.Hashes = []Hash{SHA256}
	}
	if l.Compressions == nil {
		l.Compressions = []Compression{Gzip}
	}
	l.Suite = cmp.Or(l.Suite, "stable")
	l.Components = cmp.Or(l.Components, "main")
	l.Date = cmp.Or(l.Date, time.Now().AddDate(0, -1, 0)).UTC().Truncate(time.Second)
	return l
}

// either picks what applies to this layout.
func (l Layout) either(dists, flat string) string {
	if l.Flat != "" {
		return flat
	}
	return dists
}

// InSuite returns the path, from the root, of a file beside or below the release.
func (l Layout) InSuite(name string) string {
	return path.Join(".", l.either("dists/"+l.Suite, l.Flat), name)
}

func (l Layout) packagesIndex() string {
	return l.either("main/binary-"+architecture+"/Packages", "Packages")
}

func (l Layout) sourcesIndex() string { return l.either("main/source/Sources", "Sources") }

// folder is spelled as indexes spell it: "." in most flat repositories.
func (l Layout) folder(p Package) string {
	return l.either("pool/main/"+p.Name, l.InSuite(""))
}

// Path returns the path of a package's .deb from the root.
func (l Layout) Path(p Package) string { return path.Join(l.folder(p), p.fileName()) }
