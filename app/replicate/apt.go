package replicate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/replica"
	"aptriever/domain/route"
)

// apt is an upstream with releases and indexes.
type apt struct {
	*run
	suites  []*suite
	indexes map[replica.Name]*index // by each of their names
	lacking map[replica.Name]error  // the indexes that could not be had
}

func (a *apt) survey(ctx context.Context, found *replica.Survey) error {
	if len(a.Apt.Suites) > replica.MaxManifests {
		return fmt.Errorf("more than the limit of %d suites are named", replica.MaxManifests)
	}
	a.electAll(ctx)
	var selected []*replica.Suite
	for _, s := range a.suites {
		selected = append(selected, s.Suite)
		s.List(&found.List)
	}
	if err := replica.Unknown(&a.Terms, selected); err != nil {
		return err
	}
	picker := replica.NewPicker(&a.Terms, &found.List)
	unelected := a.holes
	a.readSelected(ctx, picker)
	if err := picker.Finish(); err != nil {
		return err
	}
	// What a suite that was not elected lists is spared, through its indexes in the tree.
	found.Incomplete = a.holes != unelected
	err := a.spareOthers(picker, selected, found)
	for _, s := range a.suites {
		a.helpers.Go(func() { _, _ = s.manifests(ctx) }) // publish asks again
	}
	return err
}

func (a *apt) electAll(ctx context.Context) {
	a.suites = make([]*suite, len(a.Apt.Suites))
	var elections sync.WaitGroup
	for i, name := range a.Apt.Suites {
		elections.Go(func() {
			folder, number := replica.FolderOf(name), replica.Manifests(1)<<i
			var err error
			if a.suites[i], err = a.elect(ctx, folder, number); err != nil && ctx.Err() == nil {
				a.hold(folder.Join(release.Inline), number, err)
			}
		})
	}
	elections.Wait()
	a.suites = slices.DeleteFunc(a.suites, func(s *suite) bool { return s == nil })
}

// spareOthers keeps what earlier runs have brought for other suites, components and architectures.
func (a *apt) spareOthers(picker *replica.Picker, selected []*replica.Suite, found *replica.Survey) error {
	var others []replica.Name
	indexes := map[route.Path]replica.Receipt{} // one compression of each
	for r, err := range a.Folder.Receipts() {
		if err != nil {
			return err
		}
		if plain, _, isIndex := catalog.SplitIndex(r.Name.Path()); isIndex && r.Obsolete.IsZero() && a.Folder.Look(r.Name).Exists {
			indexes[plain] = r
		} else if _, isRelease := release.PathOf(r.Name.Path()); isRelease && a.noteRelease(r) {
			others = append(others, r.Name.Dir())
		}
	}
	found.Covers = replica.Coverage(&a.Terms, selected, others)
	for _, plain := range slices.Sorted(maps.Keys(indexes)) {
		if r := indexes[plain]; !found.Covers(r.Name) {
			a.spare(r, picker, found)
		}
	}
	return nil
}

func (a *apt) spare(index replica.Receipt, picker *replica.Picker, found *replica.Survey) {
	if err := a.readIndex(copyInTree{a.run, index.Name}, index.Name, picker, 0); err != nil {
		found.Incomplete = true
		found.Refuse(index.Name, fmt.Errorf("cannot read it, so nothing is removed: %w", err), 0)
	}
	for _, s := range a.suites {
		if err := s.Outdates(index); err != nil {
			found.Refuse(index.Name, err, 0)
		}
	}
}

// noteRelease reports whether the tree has a release file that it once had.
func (a *apt) noteRelease(r replica.Receipt) bool {
	local := a.Folder.Look(r.Name)
	for _, s := range a.suites {
		if s.Folder == r.Name.Dir() && (local.Size != r.Size || a.VerifyContent) {
			s.damaged = true
		}
	}
	return local.Exists
}

func (a *apt) obtain(ctx context.Context, f replica.File, turn fetch.Turn) (staged, pool.Failure) {
	if i := a.indexes[f.Name]; i != nil {
		return i.obtain(ctx, f.Receipt, turn)
	}
	from := a.placeOf(f.Name)
	from.Arch = catalog.Arch(from.Path)
	return a.fetchListed(ctx, f.Receipt, from, turn)
}

// lacks leaves the verdict on an index until its other compressions have been tried.
func (a *apt) lacks(f replica.File, failure pool.Failure) {
	if f.Role != replica.Index {
		a.fail(f.Name, f.ListedBy, failure)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lacking[f.Name] = failure
}

func (a *apt) publish(ctx context.Context) (disposes bool) {
	for _, s := range a.suites {
		changes, failures := s.Settle(a.plan, a.lacking)
		a.refuse(failures)
		if manifests, err := s.manifests(ctx); err != nil {
			a.hold(s.release, s.Number, err)
		} else {
			a.publishTogether(s.Number, s.Swap(), changes, manifests...)
		}
	}
	return true
}
