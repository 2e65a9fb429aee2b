package catalog

import (
	"slices"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// An Asker is a client, as far as it bears on which file a path means.
type Asker interface {
	// Given gives the release that it was served lately for a path, or nil.
	Given(suite route.Path) *release.Body
}

// Terms say how far the catalog can be relied on.
type Terms struct {
	// Since is the time after which an election vouches for its release. Zero: any does.
	Since time.Time
	// Connected is when the client came. Only an election since then shows that a package is in no release. Zero: any does.
	Connected time.Time
	// Settled is set if the bytes under a package's path never change.
	Settled bool
}

// forUnlisted gives Since for a package that a release does not list, which may be in a newer one if it lists any.
func (t Terms) forUnlisted(listsAny bool) time.Time {
	if listsAny && t.Connected.After(t.Since) {
		return t.Connected
	}
	return t.Since
}

// A Finding is what a path means for one client.
type Finding struct {
	digest.Listing                  // of a by-hash name that no release explains, only the digest
	Names          []route.Path     // of a listed file: upstream, in the order to try
	Suite          *release.History // that lists the file, or in whose folder it lies; may be nil
	Body           *release.Body    // that vouches for a listed file
	File           *release.File    // if the release itself lists it
	Index          Index            // or else the index that does

	// What follows could change the finding, and is worth doing first.
	Doubted []route.Path // releases to confirm
	Unread  []Index
}

// Listed reports whether the file's size and digest are known.
func (f *Finding) Listed() bool { return len(f.Names) > 0 }

// Final reports whether there is nothing more to find out.
func (f *Finding) Final() bool { return len(f.Doubted)+len(f.Unread) == 0 }

// Locate finds out which file a path means.
func (c *Catalog) Locate(p route.Path, asker Asker, terms Terms) (f Finding) {
	if c.locateIndex(&f, p, asker, terms) {
		return f
	}
	entry, found := c.Lookup(p)
	switch sum, byHash := p.ByHash(); {
	case byHash:
		f.Digest = sum
	case found && (!entry.Guessed || asker.Given(entry.Index.Suite) != nil):
		c.locateEntry(&f, p, entry, terms)
	case IsPackage(p):
		for _, h := range c.suitesOf(p, asker) {
			f.doubt(h, terms.forUnlisted(len(c.indexes[h.Held()]) > 0))
			f.Unread = append(f.Unread, c.unread(h, p)...)
		}
	}
	return f
}

// doubt has a release confirmed if that was not done lately: the client may have updated elsewhere.
func (f *Finding) doubt(h *release.History, since time.Time) {
	if h.Decided.Before(since) && h.Confirmed.Before(since) {
		f.Doubted = append(f.Doubted, h.Path)
	}
}

func (c *Catalog) locateEntry(f *Finding, p route.Path, entry Entry, terms Terms) {
	h := c.History(entry.Index.Suite)
	if !terms.Settled || IsAlpine(p) && !terms.Since.IsZero() {
		f.doubt(h, terms.Since)
		if entry.Newer != nil {
			f.Unread = []Index{*entry.Newer}
			return
		}
	}
	f.Listing, f.Names, f.Suite, f.Body = entry.Listing, []route.Path{p}, h, entry.Index.Body
	f.Index = entry.Index
}

// locateIndex finds a file that a release lists. A plain name means the one in the release that this client has.
func (c *Catalog) locateIndex(f *Finding, p route.Path, asker Asker, terms Terms) bool {
	_, byHash := p.ByHash()
	for _, h := range c.foldersOf(p, asker) {
		name, _ := p.Under(h.Path.Dir())
		given, bodies := asker.Given(h.Path), h.Bodies[:1]
		if given != nil && given.Release == nil {
			continue // the client has a release that cannot be read here
		} else if given != nil {
			bodies = []*release.Body{given}
		}
		if byHash {
			bodies = slices.Concat(bodies, h.Bodies)
		}
		if f.Suite == nil {
			f.Suite = h
		}
		for _, body := range bodies {
			if file, ok := body.Find(name); ok {
				f.Listing, f.Names, f.Suite, f.Body, f.File = file.Listing, NamesOf(h.Path, body, file), h, body, file
				if given == nil && !byHash {
					f.doubt(h, terms.Since)
				}
				return true
			}
		}
	}
	return false
}

// NamesOf gives an index's paths upstream. Its by-hash name comes first, as that outlasts a mirror's sync.
func NamesOf(suite route.Path, body *release.Body, file *release.File) []route.Path {
	plain := suite.Dir().Join(file.Name)
	if body.ByHash {
		return []route.Path{suite.Dir().Join(file.ByHashName()), plain}
	}
	return []route.Path{plain}
}

// foldersOf gives the releases in whose folders a path lies.
func (c *Catalog) foldersOf(p route.Path, asker Asker) []*release.History {
	return c.among(asker, func(h *release.History) bool {
		_, inside := p.Under(h.Path.Dir())
		return inside
	})
}

// suitesOf gives the releases that may list a package.
func (c *Catalog) suitesOf(p route.Path, asker Asker) []*release.History {
	return c.among(asker, func(h *release.History) bool {
		root, name := release.SuiteOf(h.Path)
		_, inside := p.Under(root)
		return inside || name == "" && asker.Given(h.Path) != nil
	})
}

// among gives the histories that pass: those that the client was given, if there are any.
func (c *Catalog) among(asker Asker, passes func(*release.History) bool) (all []*release.History) {
	for _, h := range c.histories {
		if passes(h) {
			all = append(all, h)
		}
	}
	return narrow(all, func(h *release.History) bool { return asker.Given(h.Path) != nil })
}

// Covers reports whether a path lies under the root of any known release.
func (c *Catalog) Covers(p route.Path) bool {
	return slices.ContainsFunc(c.histories, func(h *release.History) bool {
		root, _ := release.SuiteOf(h.Path)
		_, inside := p.Under(root)
		return inside
	})
}
