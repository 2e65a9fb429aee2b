package replica

import (
	"errors"
	"fmt"

	"aptriever/domain/catalog"
)

type amount struct{ files, bytes int64 }

func (a *amount) add(size int64) { a.files, a.bytes = a.files+1, a.bytes+max(size, 0) }

// A balance weighs the files that a replica loses in a run against those that it has afterwards. Manifests and indexes
// do not count, as an empty upstream has them too.
type balance struct {
	lost, kept amount
	selected   int64
	fresh      int64 // of those that are kept, the ones that the tree lacks as yet
}

func (b *balance) loses(kind Kind, r Receipt) {
	if kind != Apt || catalog.IsPackage(r.Name.Path()) {
		b.lost.add(r.Size)
	}
}

// keeps leaves out a spared file of no size, which upstream has not vouched for in this run.
func (b *balance) keeps(f File) {
	if f.Role <= Delta {
		b.selected++
	}
	if f.Role <= Delta || f.Role >= Spared && f.Size >= 0 {
		b.kept.add(f.Size)
	}
}

// misses takes a file out again that upstream lists and does not have.
func (b *balance) misses(f File) {
	if f.Role <= Delta {
		b.kept.files, b.kept.bytes = b.kept.files-1, b.kept.bytes-f.Size
	}
}

// Shrinks says why a plan is too drastic to be carried out unasked.
func (p *Plan) Shrinks(t *Terms) error {
	const advice = "the replica stays as it is. If that is right, allow it with --allow-shrink"
	lost, kept := p.balance.lost, p.balance.kept
	switch t.Kind {
	case Feed:
		kept.bytes *= 3 // a new snapshot may well take the place of an old one and all its deltas
	case Tree:
		// Any page with links passes for a tree, so new files make up for none: the URL may be the wrong one.
		kept.files, kept.bytes = kept.files-p.balance.fresh, 0
	default:
	}
	switch {
	case len(t.Include) > 0 && p.balance.selected+lost.files == 0:
		return errors.New("no file matches the patterns to include; give each pattern a flag of its own")
	case t.AllowShrink || lost.files == 0:
	case p.balance.kept.files == 0:
		return errors.New("upstream is suddenly empty; " + advice)
	case t.Obsolete.Removes() && lost.files > kept.files && lost.bytes >= kept.bytes:
		return fmt.Errorf("upstream has dropped most of the replica: %d files would go, and %d stay; %s", lost.files, kept.files, advice)
	}
	return nil
}

// Fits says why a plan does not fit into so many bytes. Files that are replaced or removed give up their room too late to count.
func (p *Plan) Fits(free int64) error {
	const block, mb = 4096, 1e6
	if need := p.Need + int64(p.Fetch.Len())*block; p.Need > 0 && need > free {
		return fmt.Errorf("not enough free space: %.1f MB are needed, and %.1f MB are free", float64(need)/mb, float64(free)/mb)
	}
	return nil
}
