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
	missing  []replica.Name // the files that could not be had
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
		seen, err := f.peek(ctx, name, f.placeOf(name))
		side := replica.File{Receipt: seen.Receipt, Role: replica.Side, ListedBy: 1}
		if side.Name = name; err != nil {
			found.Refuse(name, err, replica.HeldBy(side, err))
			side.Role = replica.Spared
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
		next := keptManifest{Version: fetch.VersionOf(r, from), File: body}
		if r.Status == http.StatusNotModified {
			next = f.last
		}
		if f.manifest, err = replica.ParseFeed(next.File, f.Feed.Fields); err != nil || r.Status == http.StatusNotModified {
			return err
		}
		if last, unreadable := replica.ParseFeed(f.last.File, f.Feed.Fields); unreadable == nil {
			err = f.manifest.Follows(f.now(), &f.Terms, last, next.Mirror == f.last.Mirror)
		}
		if err == nil {
			f.last = next
			f.State.Save(manifestRecord, next)
		}
		return err
	})
}

func (f *feed) lacks(file replica.File, failure pool.Failure) {
	f.fail(file.Name, replica.HeldBy(file, failure), failure)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.missing = append(f.missing, file.Name)
}

func (f *feed) publish(context.Context) (disposes bool) {
	file, disposes, err := f.manifest.Settle(f.plan, &f.Terms, &f.found.List, f.missing)
	if err != nil && len(f.missing) > 0 {
		f.hold(f.Feed.Manifest, 1, err)
	} else {
		f.publishTogether(1, "", nil, manifest{f.Feed.Manifest, file, f.last.Modified})
	}
	return disposes
}
