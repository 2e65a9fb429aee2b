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
	seen    map[replica.Name]bool // folders
	next    []*folder
	linked  replica.List // files that have not been peeked at
}

// A folder is one that has been linked to.
type folder struct {
	name   replica.Name
	parent *folder
	print  digest.Digest // of its listing
}

func (t *tree) survey(ctx context.Context, found *replica.Survey) error {
	t.found, t.seen = found, map[replica.Name]bool{"": true}
	if err := t.list(ctx, &folder{}); err != nil {
		return fmt.Errorf("cannot list %s/: %w", t.origin.Origin.Shown(), err)
	}
	for len(t.next)+t.linked.Len() > 0 && ctx.Err() == nil {
		if len(t.seen) > replica.MaxFiles || t.linked.Full() || found.Full() {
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
	level, workers := t.next, newCrew(wholeWidth)
	t.next = nil
	defer workers.Wait()
	for _, f := range level {
		workers.start(ctx, func() {
			if err := t.list(ctx, f); err != nil {
				t.walking.Lock()
				defer t.walking.Unlock()
				t.found.Incomplete = true
				t.found.Refuse(f.name+"/", fmt.Errorf("cannot list it, so nothing is removed: %w", err), 0)
			}
		})
	}
}

func (t *tree) list(ctx context.Context, f *folder) error {
	listing, at, err := t.readListing(ctx, f.name)
	if f.print = listing.Print(); err != nil || t.loops(ctx, f) {
		return err
	}
	t.walking.Lock()
	defer t.walking.Unlock()
	if at != f.name {
		t.link(at, f.parent)
		return nil
	}
	for _, name := range listing.Folders {
		t.link(at.Join(name), f)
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
func (t *tree) link(name replica.Name, parent *folder) {
	if t.seen[name] || !t.Enters(name) {
		return
	}
	t.seen[name] = true
	if _, err := replica.ParseName(string(name)); err != nil {
		t.found.Incomplete = true
		t.found.Refuse(name, err, 0)
		return
	}
	t.next = append(t.next, &folder{name: name, parent: parent})
}

// linkFile queues a file. The caller holds t.walking.
func (t *tree) linkFile(name replica.Name) {
	if _, err := replica.ParseName(string(name)); t.Selects(name) && err != nil {
		t.found.Refuse(name, err, 0)
	} else if t.Selects(name) {
		t.linked.Add(replica.File{Receipt: replica.Receipt{Name: name, Size: -1}})
	}
}

// loops reports whether a folder is a link to one above it.
func (t *tree) loops(ctx context.Context, f *folder) bool {
	for above := f.parent; above != nil; above = above.parent {
		if above.print != f.print {
			continue
		}
		if listing, _, err := t.readListing(ctx, replica.LoopProbe(above.name, f.name)); err == nil && listing.Print() == f.print {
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
		address, err := url.Parse(from.Shown() + "/" + path)
		if err == nil && at == name {
			listing, err = replica.ParseListing(bytes.NewReader(page), address)
		}
		return err
	})
	return listing, at, err
}

func (t *tree) peekAll(ctx context.Context) {
	linked, workers := t.linked, newCrew(peekWidth)
	t.linked = replica.List{}
	defer workers.Wait()
	for f := range linked.All {
		if !workers.start(ctx, func() { t.peekAt(ctx, f) }) {
			return
		}
	}
}

func (t *tree) peekAt(ctx context.Context, f replica.File) {
	var isFolder bool
	var err error
	if !t.Trusts(f.Name) || !t.Folder.Look(f.Name).Exists {
		f.Receipt, isFolder, err = t.peek(ctx, f.Name, t.placeOf(f.Name))
	}
	t.walking.Lock()
	defer t.walking.Unlock()
	if isFolder {
		t.link(f.Name, nil)
		return
	}
	if err != nil {
		f.Role = replica.Spared
		t.found.Refuse(f.Name, err, 0)
	}
	t.found.Add(f)
}
