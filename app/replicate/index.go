package replicate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/replica"
	"aptriever/ports"
)

// An index is one file that a release lists. It is fetched once, whatever names it has, and whether to be read or published.
type index struct {
	*apt
	suite *suite
	file  *release.File
	spare bool // the index has a smaller compression, so this one is not worth a search

	bringing sync.Mutex
	copy     opener // nil until it is at hand
	staged   staged
	failure  pool.Failure
}

// An opener is a file at hand.
type opener interface {
	open() (io.ReadCloser, error)
}

type copyInTree struct {
	*run
	name replica.Name
}

func (c copyInTree) open() (io.ReadCloser, error) {
	blob, err := c.Folder.Open(c.name)
	return blob.File, err
}

type copyInDraft struct {
	folder ports.Folder
	staged
}

func (c copyInDraft) open() (io.ReadCloser, error) {
	draft, _, err := c.folder.Draft(c.draft, c.Size)
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(draft, 0, c.Size), draft}, err
}

// findLocally reports whether the tree has the file under one of its names.
func (i *index) findLocally(ctx context.Context) bool {
	for _, name := range i.suite.NamesOf(i.file) {
		local := i.Folder.Look(name)
		if i.copy == nil && local.Exists && local.Size == i.file.Size && (disk{i.Folder, ctx.Done()}).Hash(name, i.file.Digest.Algorithm()) == i.file.Digest {
			i.copy, i.staged.Modified = copyInTree{i.run, name}, local.Modified
		}
	}
	return i.copy != nil
}

// bring has the file at hand: from the tree, or else from upstream.
func (i *index) bring(ctx context.Context, turn fetch.Turn) pool.Failure {
	if i.failure.Failed() || i.findLocally(ctx) {
		return i.failure
	}
	receipt := replica.Receipt{Name: i.suite.NamesOf(i.file)[0], Size: i.file.Size, Digest: i.file.Digest}
	if i.spare && i.isAbsent(ctx, receipt.Name) {
		return i.failure
	}
	for _, path := range catalog.NamesOf(i.suite.release.Path(), i.suite.Body, i.file) {
		from := place{Canvass: i.origin.Canvass, Path: path, changes: true}
		from.Arch = catalog.Arch(path)
		if i.staged, i.failure = i.fetchListed(ctx, receipt, from, turn); !i.failure.Failed() {
			i.copy = copyInDraft{i.Folder, i.staged}
			return i.failure
		}
	}
	// Among many mirrors some fail in other ways, which would hide that there is no such file.
	if !i.spare && !i.failure.Lacks() && i.failure.Cause != pool.Local {
		i.isAbsent(ctx, receipt.Name)
	}
	return i.failure
}

// isAbsent asks the mirror that has the release, and takes its denial as the index's failure.
func (i *index) isAbsent(ctx context.Context, name replica.Name) bool {
	_, failure := i.suite.peek(ctx, name)
	if failure.Lacks() {
		i.failure = failure
	}
	return failure.Lacks()
}

// obtain stages the file under one of its names.
func (i *index) obtain(ctx context.Context, as replica.Receipt, turn fetch.Turn) (staged, pool.Failure) {
	i.bringing.Lock()
	defer i.bringing.Unlock()
	if failure := i.bring(ctx, turn); failure.Failed() || as.Name == i.staged.Name {
		return i.staged, failure
	}
	from, err := i.copy.open()
	if err != nil {
		return staged{}, fetch.DiskFailure(err)
	}
	defer from.Close()
	as.Modified = i.staged.Modified
	s, err := i.stageCopy(as, from)
	if err != nil {
		return s, fetch.DiskFailure(err)
	}
	return s, pool.Failure{}
}

// readSelected reads the Packages and Sources of all suites, each as soon as it has come.
func (a *apt) readSelected(ctx context.Context, picker *replica.Picker) {
	a.indexes = map[replica.Name]*index{}
	var lists [][]*index
	for _, s := range a.suites {
		for _, files := range s.Indexes {
			if variants := a.register(s, files); len(variants) > 0 {
				lists = append(lists, variants)
			}
		}
	}
	var readers sync.WaitGroup
	var reading sync.Mutex
	for _, variants := range lists {
		turn := a.client.Next()
		readers.Go(func() {
			i := bringAny(ctx, variants, turn)
			reading.Lock()
			defer reading.Unlock()
			if err := i.read(picker); err != nil && ctx.Err() == nil {
				a.fail(i.suite.NamesOf(i.file)[0], i.suite.Number, err)
			}
		})
	}
	readers.Wait()
}

// register makes the compressions of one index known by their names. It gives those that list packages.
func (a *apt) register(s *suite, files []*release.File) (readable []*index) {
	for _, f := range files {
		i := &index{apt: a, suite: s, file: f, spare: f != files[0]}
		for _, name := range s.NamesOf(f) {
			a.indexes[name] = i
		}
		if _, _, lists := catalog.SplitIndex(f.Name); lists {
			readable = append(readable, i)
		}
	}
	return readable
}

// bringAny prefers a compression that the tree has, and of those the largest, which is the quickest to read.
func bringAny(ctx context.Context, variants []*index, turn fetch.Turn) *index {
	for _, i := range slices.Backward(variants) {
		if i.findLocally(ctx) {
			return i
		}
	}
	for _, i := range variants {
		if !i.bring(ctx, turn).Failed() {
			return i
		}
	}
	return variants[0]
}

func (i *index) read(picker *replica.Picker) error {
	if i.failure.Failed() {
		return i.failure
	}
	if err := i.readIndex(i.copy, i.suite.NamesOf(i.file)[0], picker, i.suite.Number); err != nil {
		return fmt.Errorf("cannot read it: %w", err)
	}
	return nil
}

func (a *apt) readIndex(at opener, name replica.Name, picker *replica.Picker, listedBy replica.Manifests) error {
	file, err := at.open()
	if err != nil {
		return err
	}
	defer file.Close()
	_, ending, _ := catalog.SplitIndex(name.Path())
	plain, err := a.Decompress(ending, file)
	if err != nil {
		return err
	}
	return errors.Join(picker.Read(plain, listedBy), plain.Close())
}
