package replica

import (
	"iter"
	"time"

	"aptriever/domain/digest"
)

// A Survey is what upstream was found to have.
type Survey struct {
	List
	// Incomplete is set if upstream may have more, so that nothing can be called obsolete.
	Incomplete bool
	// Covers reports whether the survey would have found a file, if upstream had it.
	Covers func(Name) bool

	unseen map[Name]bool
}

// Overlooks says that a name may be that of a folder whose files were not seen.
func (s *Survey) Overlooks(folder Name) {
	if s.unseen == nil {
		s.unseen = map[Name]bool{}
	}
	s.unseen[folder] = true
}

// vouchesFor reports whether a file that the survey has not found is gone from upstream.
func (s *Survey) vouchesFor(n Name) bool {
	for folder := n.Dir(); folder != ""; folder = folder.Dir() {
		if s.unseen[folder] {
			return false
		}
	}
	return !s.unseen[""] && s.Covers(n)
}

// A Disk is the tree as it is.
type Disk interface {
	// Receipts yields them in the order of their names.
	Receipts() iter.Seq2[Receipt, error]
	Look(name Name) Local
	// Hash gives no digest for a file that cannot be read.
	Hash(name Name, algorithm digest.Algorithm) digest.Digest
	Folds() bool
}

// A Plan is what it takes to bring a tree up to date. Each of its lists is in the order of names.
type Plan struct {
	Fetch    List // with the manifests, whatever their state, and the Refusals
	Current  List
	Before   List // the receipts of the files in Fetch that are in the tree
	Notes    List // new receipts, for files that are right as they are
	Retire   List // new receipts, for files whose grace begins
	Remove   List // obsolete files that are past their grace
	Forget   List // receipts that have no file, or that of a file which somebody else has changed
	Obsolete int  // files that stay, for now

	Lacking []Name // compressions of indexes that upstream is known not to have
	Need    int64  // bytes, as far as sizes are known
	balance balance
}

type planner struct {
	*Plan
	terms  *Terms
	now    time.Time
	survey *Survey
	disk   Disk
}

// Draw compares a survey with the tree. Its time and memory grow with the number of files, and it changes only the survey's order.
func Draw(now time.Time, terms *Terms, survey *Survey, disk Disk) (*Plan, error) {
	if survey.Full() {
		return nil, ErrTooMany
	}
	survey.sort()
	// Views of the survey share its pages.
	p := planner{&Plan{Fetch: List{pages: survey.pages, Refusals: survey.Refusals}, Current: List{pages: survey.pages}}, terms, now, survey, disk}
	names, next := newCollisions(&survey.List, disk.Folds()), 0
	takeNext := func(r *Receipt) {
		p.listed(survey.places[next], r, func(n Name) error { return names.check(next, n) })
		next++
	}
	for r, err := range disk.Receipts() {
		if err != nil {
			return nil, err
		}
		for next < survey.Len() && string(survey.nameAt(survey.places[next])) < string(r.Name) {
			takeNext(nil)
		}
		if next < survey.Len() && string(survey.nameAt(survey.places[next])) == string(r.Name) {
			takeNext(&r)
		} else if survey.vouchesFor(r.Name) {
			p.unlisted(r, false)
		}
	}
	for next < survey.Len() {
		takeNext(nil)
	}
	return p.Plan, nil
}

// listed plans for a file that upstream has. r is nil if it has no receipt.
func (p planner) listed(at place, r *Receipt, collides func(Name) error) {
	f := p.survey.fileAt(at)
	if p.balance.keeps(f); f.Role >= Spared {
		if f.Role == Expired && r != nil {
			p.unlisted(*r, true)
		}
		return
	}
	c := comparison{planner: p, File: f, receipt: r, local: p.disk.Look(f.Name)}
	verdict, err := c.judge(collides(f.Name))
	switch verdict {
	case refuse:
		p.Fetch.Refuse(f.Name, err, f.ListedBy)
	case lacking:
		p.Lacking = append(p.Lacking, f.Name)
	case current:
		p.Current.places = append(p.Current.places, at)
		if next, differs := c.renewed(); differs {
			p.Notes.Add(File{Receipt: next})
		}
	case fetch:
		p.Fetch.places = append(p.Fetch.places, at)
		if !f.Unlikely {
			p.Need += max(f.Size, 0)
		}
		if c.local.Exists {
			p.Before.Add(File{Receipt: c.before()})
		} else {
			p.balance.fresh++
		}
	}
}

// unlisted plans for a receipt whose file upstream no longer has, or that has expired.
func (p planner) unlisted(r Receipt, expired bool) {
	if p.survey.Incomplete {
		return
	}
	if c := (comparison{planner: p, receipt: &r, local: p.disk.Look(r.Name)}); r.Standing != Written || !c.asReceipt() {
		p.Forget.Add(File{Receipt: r})
		return
	}
	if r.Obsolete.IsZero() && !expired {
		p.balance.loses(p.terms.Kind, r)
	}
	switch waits := p.terms.Obsolete.Removes() && p.terms.Grace > 0; {
	case waits && r.Obsolete.IsZero():
		r.Obsolete = p.now
		p.Retire.Add(File{Receipt: r})
		p.Obsolete++
	case waits && p.now.Sub(r.Obsolete) < p.terms.Grace, p.terms.Obsolete == Keep:
		p.Obsolete++
	default:
		p.Remove.Add(File{Receipt: r})
	}
}
