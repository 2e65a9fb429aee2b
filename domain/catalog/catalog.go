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
// The zero value knows nothing.
type Catalog struct {
	histories []*release.History // last confirmed first
	indexes   map[*release.Body][]Index
	shelves   []shelf // current releases first, newest first
	unloaded  []Index // of current releases, with no table
}

type shelf struct {
	Index
	root       route.Path
	flat       bool
	table      *Table
	digest     digest.Digest // of the variant that the table was made from
	generation int
}

// Tables gives the table that was made from the index file with a digest, or nil.
type Tables func(digest.Digest) *Table

// With gives the catalog that has these histories in place of c's for their paths, and the tables as they are now.
// The histories must not change afterwards.
func (c *Catalog) With(tables Tables, changed ...*release.History) *Catalog {
	next := &Catalog{indexes: map[*release.Body][]Index{}, histories: c.historiesWith(changed...)}
	for _, h := range next.histories {
		for generation, body := range h.Bodies {
			indexes, known := c.indexes[body]
			if !known {
				indexes = Indexes(h.Path, body)
			}
			next.indexes[body] = indexes
			for _, index := range indexes {
				next.shelve(index, generation, tables)
			}
		}
	}
	slices.SortStableFunc(next.shelves, func(a, b shelf) int {
		return cmp.Or(cmp.Compare(min(a.generation, 1), min(b.generation, 1)), b.Body.Date.Compare(a.Body.Date), cmp.Compare(a.Suite, b.Suite))
	})
	return next
}

// Reconfirmed is a quicker With, for a history that has the same releases as before.
func (c *Catalog) Reconfirmed(h *release.History) *Catalog {
	next := *c
	next.histories = c.historiesWith(h)
	return &next
}

func (c *Catalog) historiesWith(changed ...*release.History) []*release.History {
	histories := append(slices.DeleteFunc(slices.Clone(c.histories), func(h *release.History) bool {
		return slices.ContainsFunc(changed, func(other *release.History) bool { return other.Path == h.Path })
	}), changed...)
	histories = slices.DeleteFunc(histories, func(h *release.History) bool { return h.Held() == nil })
	slices.SortStableFunc(histories, func(a, b *release.History) int { return b.Confirmed.Compare(a.Confirmed) })
	return histories
}

// Histories gives what is known of each release path. The caller must not change it.
func (c *Catalog) Histories() []*release.History { return c.histories }

// History gives what is known of a release path, or nil.
func (c *Catalog) History(p route.Path) *release.History {
	if i := slices.IndexFunc(c.histories, func(h *release.History) bool { return h.Path == p }); i >= 0 {
		return c.histories[i]
	}
	return nil
}

// Indexes gives the indexes of a release that c knows. The caller must not change them.
func (c *Catalog) Indexes(body *release.Body) []Index { return c.indexes[body] }

// Tables yields the digests of the index files whose tables are in use.
func (c *Catalog) Tables(yield func(digest.Digest) bool) {
	for _, s := range c.shelves {
		if !yield(s.digest) {
			return
		}
	}
}

func (c *Catalog) shelve(index Index, generation int, tables Tables) {
	for _, variant := range index.Variants {
		table := tables(variant.Digest)
		if table == nil {
			continue
		}
		if !slices.ContainsFunc(c.shelves, func(s shelf) bool { return s.table == table && s.Suite == index.Suite }) {
			root, suite := release.SuiteOf(index.Suite)
			c.shelves = append(c.shelves, shelf{index, root, suite == "" && !release.IsAlpine(index.Suite), table, variant.Digest, generation})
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

// unread gives the indexes of a suite's current release that would list a package, and have no table yet.
func (c *Catalog) unread(h *release.History, p route.Path) []Index {
	root, _ := release.SuiteOf(h.Path)
	if rest, ok := p.Under(root); ok {
		p = rest
	}
	return slices.DeleteFunc(Implied(c.indexes[h.Held()], p), func(index Index) bool {
		return !slices.ContainsFunc(c.unloaded, func(i Index) bool { return i.Suite == h.Path && i.Name == index.Name })
	})
}

// UnreadIndex gives the index of a current release that a file is a variant of, if that has no table yet.
func (c *Catalog) UnreadIndex(body *release.Body, file *release.File) (Index, bool) {
	for _, index := range c.unloaded {
		if index.Body == body && slices.ContainsFunc(index.Variants, func(f *release.File) bool { return f.Digest == file.Digest }) {
			return index, true
		}
	}
	return Index{}, false
}

// Knows reports whether a release is among those of c.
func (c *Catalog) Knows(body *release.Body) bool {
	_, known := c.indexes[body]
	return known
}

// Renewed gives the indexes of a suite's current release that are new, and whose earlier versions were read.
func (c *Catalog) Renewed(suite route.Path) []Index {
	return slices.DeleteFunc(slices.Clone(c.unloaded), func(index Index) bool {
		return index.Suite != suite || !slices.ContainsFunc(c.shelves, func(s shelf) bool { return s.Suite == suite && s.Name == index.Name })
	})
}
