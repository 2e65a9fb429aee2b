package replicate

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/replica"
)

// apt is an upstream with releases and indexes.
type apt struct {
	*run
	suites  []*suite
	indexes map[replica.Name]*index // by each of their names
	lacking map[replica.Name]pool.Failure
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
	a.readSelected(ctx, picker)
	if err := picker.Finish(); err != nil && a.holes == 0 {
		return err
	}
	found.Incomplete = a.holes != 0
	err := a.spareOthers(picker, selected, found)
	for _, s := range a.suites {
		a.helpers.Go(func() { s.manifests(ctx) })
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
	indexes := map[replica.Name]replica.Name{}
	for r, err := range a.Folder.Receipts() {
		if err != nil {
			return err
		}
		if plain, _, isIndex := catalog.SplitIndex(r.Name.Path()); isIndex && r.Obsolete.IsZero() && a.Folder.Look(r.Name).Exists {
			indexes[replica.Name(plain)] = r.Name
		} else if _, isRelease := release.PathOf(r.Name.Path()); isRelease && a.noteRelease(r) {
			others = append(others, r.Name.Dir())
		}
	}
	found.Covers = replica.Coverage(&a.Terms, selected, others)
	for _, name := range slices.Sorted(maps.Values(indexes)) {
		if !found.Covers(name) {
			if err := a.readIndex(copyInTree{a.run, name}, name, picker, 0); err != nil {
				found.Incomplete = true
				a.fail(name, 0, fmt.Errorf("cannot read it, so nothing is removed: %w", err))
			}
		}
	}
	return nil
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

func (a *apt) publish(ctx context.Context) error {
	for _, name := range a.plan.Lacking {
		a.lacking[name] = pool.StatusFailure(http.StatusNotFound)
	}
	for _, s := range a.suites {
		further := a.settleIndexes(s)
		a.publishTogether(s.Number, s.Swap(), further, s.manifests(ctx)...)
	}
	return nil
}

// settleIndexes reports a suite's holes. It gives the changes for the compressions that the tree is to do without.
func (a *apt) settleIndexes(s *suite) (changes []waiter) {
	holes := s.Holes(func(name replica.Name) bool { return a.lacking[name].Failed() })
	for _, f := range slices.Concat(s.Indexes...) {
		for i, name := range s.NamesOf(f) {
			failure := a.lacking[name]
			absent := isAbsent(failure)
			switch withdrawal := a.withdraw(name, replica.Index, s.Number); {
			case !failure.Failed():
			case slices.Contains(holes, name):
				a.fail(name, s.Number, failure)
			case withdrawal == nil && absent && !slices.Contains(a.plan.Lacking, name):
				receipt := replica.Receipt{Name: name, Standing: replica.Absent, Size: f.Size, Digest: f.Digest}
				changes = append(changes, waiter{Change: replica.Change{Act: replica.Note, Receipt: receipt}})
			default:
				if changes = append(changes, withdrawal...); !absent && i == 0 {
					a.fail(name, 0, failure)
				}
			}
		}
	}
	return changes
}
