package replica

import (
	"errors"
	"slices"
	"time"

	"aptriever/domain/pool"
)

// HeldBy gives the manifests of a feed that a file's failure holds back. One is published without what answers 404.
func HeldBy(f File, err error) Manifests {
	if failure, _ := errors.AsType[pool.Failure](err); failure.Cause == pool.Missing {
		return 0
	}
	return f.ListedBy
}

// Follows says why a manifest may not replace the last one. A mirror may take back its own newest entries,
// but not those of another, nor go back to entries that it had dropped.
func (m *FeedManifest) Follows(now time.Time, t *Terms, last *FeedManifest, sameMirror bool) error {
	had, retracts := map[Name]bool{}, sameMirror
	for e := range last.entries {
		had[e.Name] = true
	}
	for e := range m.entries {
		retracts = retracts && had[e.Name]
	}
	if retracts {
		return nil
	}
	return t.GoesBack(now, last.newest(), m.newest())
}

func (m *FeedManifest) entries(yield func(entry) bool) {
	for _, member := range m.members {
		for _, e := range member.entries {
			if !yield(e) {
				return
			}
		}
	}
}

func (m *FeedManifest) newest() (newest time.Time) {
	for e := range m.entries {
		if e.time.After(newest) {
			newest = e.time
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
	if awaited && !slices.ContainsFunc(snapshots, func(e entry) bool { return has(e.Name) }) && p.Remove.Len()+p.Forget.Len()+p.Obsolete > 0 {
		return nil, false, errors.New("not published, as it would have no snapshot")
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
