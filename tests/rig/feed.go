package rig

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"
)

// Manifest is the name of a feed's manifest, at the [Root] of its mirrors.
const Manifest = "feed.json"

// An Entry describes a file of a feed: a snapshot if its path starts with "snapshots/", and else a delta.
type Entry struct {
	Path string
	Size int
	Age  time.Duration // when it is published
	Seed string        // change it to get other bytes at the same path
}

// Data returns the entry's bytes.
func (e Entry) Data() string { return Noise(e.Path+e.Seed, e.Size) }

// A Feed is a [Repository] of snapshots and deltas, with a manifest that has the default field names.
type Feed struct{ current atomic.Pointer[Generation] }

// NewFeed makes a feed, and publishes the entries.
func NewFeed(entries ...Entry) *Feed {
	f := new(Feed)
	f.current.Store(Files(nil))
	f.Publish(entries...)
	return f
}

// Current returns the newest generation.
func (f *Feed) Current() *Generation { return f.current.Load() }

// Publish makes a generation whose manifest lists exactly these entries. Earlier files stay, unlisted.
func (f *Feed) Publish(entries ...Entry) {
	g := f.Current().next()
	lists := map[string][]map[string]any{"snapshots": {}, "deltas": {}}
	for _, e := range entries {
		data, list := []byte(e.Data()), "deltas"
		if strings.HasPrefix(e.Path, "snapshots/") {
			list = "snapshots"
		}
		g.put(e.Path, data)
		lists[list] = append(lists[list], map[string]any{
			"path": e.Path, "size": e.Size, "sha256": SHA256.Of(data), "time": time.Now().Add(-e.Age).UTC().Format(time.RFC3339),
		})
	}
	g.put(Manifest, must(json.MarshalIndent(lists, "", " ")))
	f.current.Store(g)
}

// Put makes a generation with one more or one different file: a side file, or a manifest of the test's own.
func (f *Feed) Put(path, data string) { f.current.Store(f.Current().With(path, []byte(data))) }
