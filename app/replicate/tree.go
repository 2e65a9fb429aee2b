package replicate

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"sync"

	"aptriever/app/fetch"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
	"aptriever/ports"
)

// peekWidth heads are asked for at once. They share pipelines, so this many cost one round trip.
const peekWidth = 256

// A tree is an upstream that shows its folders as web pages.
type tree struct {
	plain

	walking sync.Mutex
	found   *replica.Survey
	prints  map[replica.Name]digest.Digest // of each folder's listing; none while it waits to be read
	next    []replica.Name                 // folders
	linked  replica.List                   // files that have not been peeked at
}

func (t *tree) survey(ctx context.Context, found *replica.Survey) error {
	t.found, t.prints = found, map[replica.Name]digest.Digest{"": {}}
	if err := t.list(ctx, ""); err != nil {
		return fmt.Errorf("cannot list %s/ (for a single file, use `aptriever get`): %w", t.origin.Origin.Shown(), err)
	}
	for len(t.next)+t.linked.Len() > 0 && ctx.Err() == nil {
		if len(t.prints) > replica.MaxFiles || t.linked.Full() || found.Full() {
			return replica.ErrTooMany
		}
		if len(t.next) > 0 {
			t.listLevel(ctx)
		} else {
			t.peekAll(ctx)
		}
	}
	return nil
}

func (t *tree) listLevel(ctx context.Context) {
	level, workers := t.next, newWorkers(wholeWidth)
	t.next = nil
	defer workers.Wait()
	for _, f := range level {
		workers.start(ctx, func() {
			if err := t.list(ctx, f); err != nil {
				t.walking.Lock()
				defer t.walking.Unlock()
				t.found.Incomplete = true
				t.found.Refuse(f+"/", fmt.Errorf("cannot list it, so nothing is removed: %w", err), 0)
			}
		})
	}
}

func (t *tree) list(ctx context.Context, folder replica.Name) error {
	listing, at, err := t.readListing(ctx, folder)
	if err != nil || at == folder && t.loops(ctx, folder, listing.Fingerprint()) {
		return err
	}
	t.walking.Lock()
	defer t.walking.Unlock()
	if at != folder {
		t.found.Overlooks(folder)
		t.link(at)
		return nil
	}
	t.prints[folder] = listing.Fingerprint()
	for _, name := range listing.Folders {
		t.link(at.Join(name))
	}
	for _, name := range listing.Files {
		t.linkFile(at.Join(name))
	}
	for _, refusal := range listing.Refusals {
		if name := at.Join(refusal.Name); t.Selects(name) {
			t.found.Refuse(name, refusal.Err, 0)
		}
	}
	return nil
}

// link queues a folder. The caller holds t.walking.
func (t *tree) link(name replica.Name) {
	if _, seen := t.prints[name]; seen || !t.Enters(name) {
		return
	}
	t.prints[name] = digest.Digest{}
	if _, err := replica.ParseName(string(name)); err != nil {
		t.found.Incomplete = true
		t.found.Refuse(name, err, 0)
		return
	}
	t.next = append(t.next, name)
}

// linkFile queues a file. The caller holds t.walking.
func (t *tree) linkFile(name replica.Name) {
	if _, err := replica.ParseName(string(name)); t.Selects(name) && err != nil {
		t.found.Refuse(name, err, 0)
	} else if t.Selects(name) {
		t.linked.Add(replica.File{Name: name, Size: -1})
	}
}

// loops reports whether a folder is a link to one above it.
func (t *tree) loops(ctx context.Context, folder replica.Name, sum digest.Digest) bool {
	for above := folder; above != ""; {
		above = above.Dir()
		t.walking.Lock()
		same := t.prints[above] == sum
		if t.walking.Unlock(); !same {
			continue
		}
		if listing, _, err := t.readListing(ctx, replica.LoopProbe(above, folder)); err == nil && listing.Fingerprint() == sum {
			return true
		}
	}
	return false
}

// readListing also gives the folder that redirects have led to.
func (t *tree) readListing(ctx context.Context, name replica.Name) (listing replica.Listing, at replica.Name, err error) {
	path := string(name.Path())
	if name != "" {
		path += "/"
	}
	request := func(*pool.Mirror) fetch.Errand { return fetch.Errand{Path: path, Confined: true} }
	err = t.read(ctx, request, func(r *ports.Response, from *pool.Mirror, page []byte) (err error) {
		if at, err = replica.Redirected(from.URL, name, r.Moved); err != nil {
			return err
		}
		if from != t.origin.Origin {
			t.distrust()
		}
		address, err := url.Parse(from.Shown() + "/" + path)
		if err == nil && at == name {
			listing, err = replica.ParseListing(bytes.NewReader(page), address)
		}
		return err
	})
	return listing, at, err
}

func (t *tree) peekAll(ctx context.Context) {
	linked, workers := t.linked, newWorkers(peekWidth)
	t.linked = replica.List{}
	defer workers.Wait()
	for f := range linked.All {
		if !workers.start(ctx, func() { t.peekAt(ctx, f) }) {
			return
		}
	}
}

// distrust keeps a mirror that stands in for the first one, and may lag behind it, from having anything removed.
func (t *tree) distrust() {
	t.walking.Lock()
	defer t.walking.Unlock()
	t.found.Incomplete = true
}

func (t *tree) peekAt(ctx context.Context, f replica.File) {
	local := t.Folder.Look(f.Name)
	seen, err := glimpse{Receipt: f.Receipt}, error(nil)
	if !t.Trusts(f.Name) || !local.Exists {
		seen, err = t.peek(ctx, f.Name, t.placeOf(f.Name))
	}
	t.walking.Lock()
	defer t.walking.Unlock()
	switch {
	case seen.isFolder:
		t.link(f.Name)
		return
	case err != nil:
		t.found.Refuse(f.Name, err, 0)
		f.Role = replica.Spared
	case seen.mirror != nil && seen.mirror != t.origin.Origin && seen.Modified.Before(local.Modified):
		f.Role = replica.Spared
	default:
		f.Receipt = seen.Receipt
	}
	if seen.mirror == nil && !local.Exists {
		t.found.Overlooks(f.Name) // some listings link to a folder without its slash
	}
	t.found.Add(f)
}

// publish asks about the files that would go, as a folder's own index page may hide some that are still there.
func (t *tree) publish(ctx context.Context) (disposes bool) {
	if !t.Obsolete.Removes() {
		return true
	}
	unlinked, workers := t.plan.Remove, newWorkers(peekWidth)
	t.plan.Remove = replica.List{}
	defer workers.Wait()
	for f := range unlinked.All {
		workers.start(ctx, func() {
			seen, err := t.peek(ctx, f.Name, t.placeOf(f.Name))
			t.walking.Lock()
			defer t.walking.Unlock()
			if replica.IsPassing(err) || err == nil && !seen.isFolder && seen.Size == f.Size {
				t.plan.Obsolete++
			} else {
				t.plan.Remove.Add(f)
			}
		})
	}
	return true
}
