// Package catalog gives the size and digest of an archive's files, from the indexes that its releases list.
package catalog

import (
	"cmp"
	"slices"

	"aptriever/domain/digest"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// A Catalog is a snapshot: it is built anew when a release or a table arrives, and read without a lock.
type Catalog struct {
	shelves  []shelf // current releases first, newest first
	unloaded []Index // of current releases, with no table
	current  map[route.Path][]Index
}

type shelf struct {
	Index
	root       route.Path
	flat       bool
	table      *Table
	generation int
}

// Tables gives the table that was made from the index file with a digest, or nil.
type Tables func(digest.Digest) *Table

// New builds the catalog of the histories.
func New(histories []*release.History, tables Tables) *Catalog {
	c := &Catalog{current: map[route.Path][]Index{}}
	for _, h := range histories {
		for generation, body := range h.Bodies {
			indexes := Indexes(h.Path, body)
			if generation == 0 {
				c.current[h.Path] = indexes
			}
			for _, index := range indexes {
				c.shelve(index, generation, tables)
			}
		}
	}
	slices.SortStableFunc(c.shelves, func(a, b shelf) int {
		return cmp.Or(cmp.Compare(min(a.generation, 1), min(b.generation, 1)), b.Body.Date.Compare(a.Body.Date), cmp.Compare(a.Suite, b.Suite))
	})
	return c
}

func (c *Catalog) shelve(index Index, generation int, tables Tables) {
	for _, variant := range index.Variants {
		table := tables(variant.Digest)
		if table == nil {
			continue
		}
		if !slices.ContainsFunc(c.shelves, func(s shelf) bool { return s.table == table && s.Suite == index.Suite }) {
			root, suite := release.SuiteOf(index.Suite)
			c.shelves = append(c.shelves, shelf{index, root, suite == "", table, generation})
		}
		return
	}
	if generation == 0 {
		c.unloaded = append(c.unloaded, index)
	}
}

// An Entry is what the catalog knows of a file.
type Entry struct {
	digest.Listing
	Index Index      // that lists it
	Name  route.Path // under the archive's root
	// Newer is the current release's version of that index, if it has not been read: it may list other bytes.
	Newer *Index
	// Guessed is set for a flat repository's file outside its folder, where only the client knows the root.
	Guessed bool
}

// Lookup finds a file. Of two indexes that list it, the one in the newer release decides.
func (c *Catalog) Lookup(p route.Path) (guess Entry, found bool) {
	var name route.Path
	var k key
	for _, s := range c.shelves {
		for root := s.root; ; root = root.Dir() {
			if rest, ok := p.Under(root); ok && rest != "" {
				if rest != name {
					name, k = rest, keyOf(rest)
				}
				if listing, ok := s.table.find(k); ok {
					_, inside := p.Under(s.root)
					entry := Entry{Listing: listing, Index: s.Index, Name: name, Newer: c.newer(s), Guessed: !inside}
					if inside {
						return entry, true
					}
					if !found {
						guess, found = entry, true
					}
				}
			}
			if !s.flat || root == "" {
				break
			}
		}
	}
	return guess, found
}

func (c *Catalog) newer(s shelf) *Index {
	if s.generation == 0 {
		return nil
	}
	if i := slices.IndexFunc(c.unloaded, func(i Index) bool { return i.Suite == s.Suite && i.Name == s.Name }); i >= 0 {
		return &c.unloaded[i]
	}
	return nil
}

// Unread gives the indexes of a suite's current release that would list a package, and have no table yet.
func (c *Catalog) Unread(suite, p route.Path) []Index {
	if root, name := release.SuiteOf(suite); name != "" {
		var ok bool
		if p, ok = p.Under(root); !ok {
			return nil
		}
	}
	return slices.DeleteFunc(Implied(c.current[suite], p), func(index Index) bool {
		return !slices.ContainsFunc(c.unloaded, func(i Index) bool { return i.Suite == suite && i.Name == index.Name })
	})
}
