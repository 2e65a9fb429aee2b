// Package replica decides what a tree on disk needs in order to follow its upstream. Each kind of upstream
// comes down to a List of files, and Draw compares that with the tree.
package replica

import (
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// A Kind says how the list of wanted files is found.
type Kind string

// The kinds.
const (
	Apt   Kind = "apt"
	Feed  Kind = "feed"
	Tree  Kind = "tree"
	Files Kind = "files" // named one by one
)

// A Disposal is what becomes of obsolete files.
type Disposal string

// The disposals.
const (
	Keep    Disposal = "keep"
	Preview Disposal = "preview" // they are kept, and named
	Move    Disposal = "move"
	Delete  Disposal = "delete"
)

// Removes reports whether obsolete files leave the tree.
func (d Disposal) Removes() bool { return d == Move || d == Delete }

// Terms are what the operator decides about a replica.
type Terms struct {
	Kind Kind

	Include, Exclude Patterns // no Include: all
	Depth            int      // of a tree: 1 is the top folder's files alone; 0: no limit
	Apt              AptTerms
	Feed             FeedTerms

	Obsolete      Disposal
	Grace         time.Duration // for which obsolete files stay
	AllowShrink   bool          // most of the replica may go at once
	Overwrite     bool          // files that aptriever did not write may be replaced
	VerifyContent bool
	MissingOnly   bool
	Check         Patterns // the files that MissingOnly does not cover
}

// AptTerms select from an apt archive. An empty list selects all there is, but for Suites.
type AptTerms struct {
	Suites        []string // one that ends in a slash is a flat repository's folder
	Components    []string
	Architectures []string
	Sources       bool
	Packages      []string // with all that they depend on
	Newest        int      // versions of each package; 0: all
}

// FeedTerms say how to read a feed, and what to keep of it.
type FeedTerms struct {
	Manifest          Name // in the top folder
	SideFiles         []Name
	Fields            Fields
	Snapshots, Deltas Expiry
}

// Fields are the names in a feed's manifest.
type Fields struct{ Snapshots, Deltas, Path, Size, SHA256, Time string }

// DefaultFields gives the names that hold unless others are configured.
func DefaultFields() Fields {
	return Fields{Snapshots: "snapshots", Deltas: "deltas", Path: "path", Size: "size", SHA256: "sha256", Time: "time"}
}

// An Expiry trims one list of a feed. A rule that is zero is not set.
type Expiry struct {
	MaxCount, MustCount       int
	MaxInterval, MustInterval time.Duration
}

// Keeps reports whether an entry stays, given its age and how many are newer.
func (e Expiry) Keeps(newer int, age time.Duration) bool {
	must := newer < e.MustCount || e.MustInterval > 0 && age <= e.MustInterval
	trimmed := e.MaxCount > 0 && newer >= e.MaxCount || e.MaxInterval > 0 && age > e.MaxInterval
	return must || !trimmed
}

// Identity tells apart the upstreams that cannot share a folder, as each would find the other's files obsolete.
func (t *Terms) Identity() string {
	return strings.TrimSpace(string(t.Kind) + " " + string(t.Feed.Manifest))
}

// Selects reports whether the patterns and the depth take in a file.
func (t *Terms) Selects(n Name) bool {
	return (t.Depth == 0 || n.Depth() <= t.Depth) && !t.Exclude.Match(n) && (len(t.Include) == 0 || t.Include.Match(n))
}

// Enters reports whether a folder may hold files that are selected.
func (t *Terms) Enters(folder Name) bool {
	return (t.Depth == 0 || folder.Depth() < t.Depth) && !t.Exclude.Match(folder)
}

// Patterns are shell patterns, in which ** crosses folders. One with a slash before its end starts at the top of
// the replica, and any other at any depth. One that matches a folder matches all within it.
type Patterns []string

// ValidPattern reports whether a pattern's brackets and braces are closed.
func ValidPattern(pattern string) bool { return pattern != "" && doublestar.ValidatePattern(pattern) }

// Match reports whether any pattern matches a name.
func (patterns Patterns) Match(n Name) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimRight(pattern, "/"); !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, string(n)) || doublestar.MatchUnvalidated(pattern+"/**", string(n))
	})
}
