package replica

import (
	"errors"
	"fmt"
)

type amount struct{ files, bytes int64 }

func (a *amount) add(size int64) { a.files, a.bytes = a.files+1, a.bytes+max(size, 0) }

// A balance weighs what a replica loses in a run against what it has afterwards.
type balance struct{ lost, kept, fresh amount }

func (b *balance) loses(r Receipt) { b.lost.add(r.Size) }

func (b *balance) keeps(f File, fresh bool) {
	if f.Role > Delta && f.Role < Spared {
		return // a manifest that lists nothing is still there
	}
	if b.kept.add(f.Size); fresh {
		b.fresh.add(f.Size)
	}
}

// Lacks takes a file out of the balance that upstream lists and does not have.
func (p *Plan) Lacks(f File) {
	for _, a := range []*amount{&p.balance.kept, &p.balance.fresh} {
		if f.Role <= Delta {
			a.files, a.bytes = a.files-1, max(a.bytes-f.Size, 0)
		}
	}
}

// Shrinks says why a plan is too drastic to be carried out unasked. A new snapshot may well take the place of
// an old one and all its deltas, so what is new weighs three times.
func (p *Plan) Shrinks(t *Terms) error {
	const advice = "the replica stays as it is. If that is right, allow it with --allow-shrink"
	switch b := p.balance; {
	case t.AllowShrink || b.lost.files == 0:
	case b.kept.files == 0:
		return errors.New("upstream is suddenly empty; " + advice)
	case t.Obsolete.Removes() && b.lost.files > b.kept.files && b.lost.bytes >= b.kept.bytes+2*b.fresh.bytes:
		return fmt.Errorf("upstream has dropped most of the replica: %d files would go, and %d stay; %s", b.lost.files, b.kept.files, advice)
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
