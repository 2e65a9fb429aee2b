package replicate

import (
	"context"
	"fmt"
	"net/http"

	"aptriever/app/fetch"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
	"aptriever/ports"
)

const manifestRecord = "manifest"

// A feed is an upstream with a JSON manifest.
type feed struct {
	plain
	last     keptManifest
	manifest *replica.FeedManifest
	found    *replica.Survey
	missing  map[replica.Name]bool // the entries that answer 404
}

// A keptManifest is upstream's own, which the tree's may be only a part of.
type keptManifest struct {
	fetch.Version
	File []byte `json:"file"`
}

func (f *feed) survey(ctx context.Context, found *replica.Survey) error {
	if err := f.readManifest(ctx); err != nil {
		return fmt.Errorf("%s: %w", f.Feed.Manifest, err)
	}
	f.found = found
	f.manifest.List(f.Engine.Clock.Now(), &f.Terms, &found.List)
	for _, name := range f.Feed.SideFiles {
		side := replica.File{Role: replica.Side}
		var err error
		if side.Receipt, _, err = f.peek(ctx, name, f.placeOf(name)); err != nil {
			side.Role = replica.Spared
			found.Refuse(name, err, 0)
		}
		found.Add(side)
	}
	return nil
}

func (f *feed) readManifest(ctx context.Context) error {
	f.State.Load(manifestRecord, &f.last)
	request := func(m *pool.Mirror) fetch.Errand {
		var known pool.Validator
		if f.last.Mirror == m.Shown() {
			known = f.last.Validator
		}
		return fetch.Errand{Path: string(f.Feed.Manifest.Path()), Header: fetch.Conditional(known)}
	}
	return f.read(ctx, request, func(r *ports.Response, from *pool.Mirror, body []byte) (err error) {
		next := keptManifest{fetch.VersionOf(r, from), body}
		if r.Status == http.StatusNotModified {
			next = f.last
		}
		if f.manifest, err = replica.ParseFeed(next.File, f.Feed.Fields); err == nil && r.Status != http.StatusNotModified {
			f.last = next
			f.State.Save(manifestRecord, next)
		}
		return err
	})
}

func (f *feed) lacks(file replica.File, failure pool.Failure) {
	if failure.Cause == pool.Missing {
		f.mu.Lock()
		f.missing[file.Name], file.ListedBy = true, 0
		f.plan.Lacks(file)
		f.mu.Unlock()
	}
	f.plain.lacks(file, failure)
}

func (f *feed) publish(context.Context) error {
	if err := f.plan.Shrinks(&f.Terms); err != nil && len(f.missing) > 0 {
		return err
	}
	kept := f.manifest.With(func(name replica.Name) bool {
		file, listed := f.found.Find(name)
		return listed && file.Role < replica.Spared && !f.missing[name]
	})
	f.publishTogether(1, "", nil, manifest{f.Feed.Manifest, kept, f.last.Modified})
	return nil
}
