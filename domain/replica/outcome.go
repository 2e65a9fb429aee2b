package replica

import (
	"time"

	"aptriever/domain/digest"
)

// Change gives the change that puts a fetched file into the tree. If the tree has the same bytes, only the receipt is new.
func (p *Plan) Change(r Receipt, draft digest.Digest) Change {
	r.Standing = Written
	switch before, exists := p.Before.Find(r.Name); {
	case !exists:
		return Change{Create, r, draft}
	case before.Digest == r.Digest && !r.Digest.IsZero():
		return Change{Note, r, digest.Digest{}}
	}
	return Change{Replace, r, draft}
}

// Waits reports whether a file enters the tree only together with its manifest. Other bytes under a name that the
// published manifest lists would make that one wrong.
func (p *Plan) Waits(f File) bool {
	_, replaces := p.Before.search(f.Name)
	return f.Role == Index || f.ListedBy != 0 && replaces
}

// Needs reports whether the tree lacks these bytes of a manifest, or says why they cannot be put there.
func (p *Plan) Needs(name Name, sum digest.Digest) (bool, error) {
	before, exists := p.Before.Find(name)
	if exists && before.Digest != sum && before.Standing != Written {
		return false, errForeign
	}
	return !exists || before.Digest != sum, nil
}

// Keeping gives the change that leaves a manifest as it is, and makes it aptriever's own.
func (p *Plan) Keeping(name Name) Change {
	before, _ := p.Before.Find(name)
	return Change{Act: Note, Receipt: before.Receipt}
}

// TimeFor gives a new manifest its time. That is upstream's, unless clients would then take it for the old one.
func (p *Plan) TimeFor(name Name, upstream time.Time) time.Time {
	if before, exists := p.Before.Find(name); exists && !upstream.After(before.Modified) {
		return before.Modified.Add(time.Second)
	}
	return upstream
}
