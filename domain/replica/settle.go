package replica

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
)

// IsAbsent reports whether upstream has said that it has no such file.
func IsAbsent(err error) bool {
	failure, _ := errors.AsType[pool.Failure](err)
	return failure.Lacks()
}

// IsPassing reports whether a failure says nothing of upstream's files, only that it could not be asked.
func IsPassing(err error) bool {
	failure, isFailure := errors.AsType[pool.Failure](err)
	return isFailure && !IsAbsent(err) && failure.Cause != pool.Wrong
}

// Withdrawal gives the removal of a file that the next manifest would contradict, if aptriever has written one.
func (p *Plan) Withdrawal(name Name) []Change {
	if before, exists := p.Before.Find(name); exists && before.Standing == Written {
		return []Change{{Act: Remove, Receipt: before.Receipt}}
	}
	return nil
}

// Settle judges the indexes that could not be had. One counts as there in any of its compressions, so it gives
// the changes for those that the tree is to do without, and the failures, of which the holes name the suite.
func (s *Suite) Settle(p *Plan, failed map[Name]error) (changes []Change, failures []Refusal) {
	lacks := func(name Name) bool { return failed[name] != nil || slices.Contains(p.Lacking, name) }
	for _, variants := range s.Indexes {
		if !slices.ContainsFunc(variants, func(f *release.File) bool { return !slices.ContainsFunc(s.NamesOf(f), lacks) }) {
			failures = append(failures, s.hole(variants, failed))
			continue
		}
		for _, f := range variants {
			names := slices.DeleteFunc(s.NamesOf(f), func(name Name) bool { return failed[name] == nil })
			for _, name := range names {
				changes = append(changes, p.doWithout(name, f, failed[name])...)
			}
			if len(names) > 0 && !IsAbsent(failed[names[0]]) {
				failures = append(failures, Refusal{Name: names[0], Err: failed[names[0]]})
			}
		}
	}
	return changes, failures
}

func (s *Suite) hole(variants []*release.File, failed map[Name]error) Refusal {
	for _, f := range variants {
		for _, name := range s.NamesOf(f) {
			if failed[name] != nil {
				return Refusal{name, failed[name], s.Number}
			}
		}
	}
	return Refusal{s.NamesOf(variants[0])[0], errors.New("upstream has it in no compression"), s.Number}
}

// doWithout takes an older file of that name away, or else remembers that upstream has none.
func (p *Plan) doWithout(name Name, f *release.File, err error) []Change {
	if withdrawal := p.Withdrawal(name); withdrawal != nil || !IsAbsent(err) {
		return withdrawal
	}
	return []Change{{Act: Note, Name: name, Standing: Absent, Size: f.Size, Digest: f.Digest}}
}

// Outdates says why an index of the tree that is outside the selection would not match the suite's release.
func (s *Suite) Outdates(r Receipt) error {
	name, inside := r.Name.Under(s.Folder)
	f, listed := s.Body.Find(name.Path())
	if !inside || !listed || f.Digest == r.Digest || f.Digest.Algorithm() != r.Digest.Algorithm() {
		return nil
	}
	return errors.New("it is out of date, and outside this run's selection; select it too, or delete it")
}

// GoesBack says why a manifest of one date may not replace that of another: a stale mirror would undo the newer one.
// A date in the future is a mistake, and binds nobody.
func (t *Terms) GoesBack(now, published, next time.Time) error {
	if t.AllowShrink || next.IsZero() || published.After(now.Add(time.Hour)) || !next.Before(published) {
		return nil
	}
	return fmt.Errorf("upstream's, of %s, is older than the replica's; if that is right, allow it with --allow-shrink", next.UTC().Format(time.DateTime))
}
