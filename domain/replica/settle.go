package replica

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
)

// IsAbsent reports whether upstream has said that it has no such file. A bucket denies what it lacks.
func IsAbsent(err error) bool {
	failure, _ := errors.AsType[pool.Failure](err)
	return failure.Cause == pool.Missing || failure.Status == 403
}

// IsPassing reports whether a failure says nothing of upstream's files, only that it could not be asked.
func IsPassing(err error) bool {
	failure, isFailure := errors.AsType[pool.Failure](err)
	return isFailure && !IsAbsent(err) && failure.Cause != pool.Wrong
}

// HeldBy gives the manifests of a feed that a file's failure holds back. One is published without what answers 404.
func HeldBy(f File, err error) Manifests {
	if failure, _ := errors.AsType[pool.Failure](err); failure.Cause == pool.Missing {
		return 0
	}
	return f.ListedBy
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
func (t *Terms) GoesBack(published, next time.Time) error {
	if t.AllowShrink || next.IsZero() || !next.Before(published) {
		return nil
	}
	return fmt.Errorf("upstream's, of %s, is older than the replica's; if that is right, allow it with --allow-shrink", next.UTC().Format(time.DateTime))
}

// Newest gives the time of a feed's newest entry.
func (m *FeedManifest) Newest() (newest time.Time) {
	for _, member := range m.members {
		for _, e := range member.entries {
			if e.time.After(newest) {
				newest = e.time
			}
		}
	}
	return newest
}

// Settle gives the manifest to publish, without the entries that answer 404. If the newest snapshot is one of those,
// it is likely on its way, and those that it would replace must stay.
func (m *FeedManifest) Settle(p *Plan, t *Terms, found *List, missing []Name) (file []byte, disposes bool, err error) {
	has := func(name Name) bool {
		f, listed := found.Find(name)
		_, isMissing := slices.BinarySearch(missing, name)
		return listed && f.Role < Spared && !isMissing
	}
	slices.Sort(missing)
	snapshots := m.snapshots()
	awaited := len(snapshots) > 0 && slices.Contains(missing, snapshots[0].Name)
	if awaited && !slices.ContainsFunc(snapshots, func(e entry) bool { return has(e.Name) }) && p.Remove.Len()+p.Retire.Len() > 0 {
		return nil, false, errors.New("not published, as it would have no snapshot; the last good one stays")
	}
	for _, name := range missing {
		f, _ := found.Find(name)
		p.balance.misses(f)
	}
	return m.With(has), !awaited, p.Shrinks(t)
}

// snapshots gives the newest first.
func (m *FeedManifest) snapshots() (all []entry) {
	for _, member := range m.members {
		if member.role == Payload {
			all = append(all, member.entries...)
		}
	}
	return newestFirst(all)
}
