package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"aptriever/tests/rig"
)

// daily describes one entry a day in a folder, the first of them twelve hours old.
func daily(folder string, n int) (entries []rig.Entry) {
	for i := range n {
		entries = append(entries, rig.Entry{Path: fmt.Sprint(folder, "/", i), Size: 2 * kB, Age: time.Duration(12+24*i) * time.Hour})
	}
	return entries
}

func feedReplica(t *testing.T, entries ...rig.Entry) (*rig.Feed, *rig.Mirror, *replica) {
	feed := rig.NewFeed(entries...)
	m := rig.NewMirror(t, feed)
	return feed, m, newReplica(t, m.URL()+"/"+rig.Manifest)
}

// expectEntries checks that the replica has exactly these entries, and that its manifest lists exactly them.
func (r *replica) expectEntries(entries ...rig.Entry) {
	r.t.Helper()
	manifest := r.tree()[rig.Manifest].Data
	var lists struct{ Snapshots, Deltas []struct{ Path string } }
	sure(r.t, json.Unmarshal([]byte(manifest), &lists))
	listed, want := slices.Concat(lists.Snapshots, lists.Deltas), map[string]string{rig.Manifest: manifest}
	for _, e := range entries {
		want[e.Path] = e.Data()
		if len(listed) != len(entries) || !slices.Contains(listed, struct{ Path string }{e.Path}) {
			r.t.Fatalf("the manifest lists %v, want %v", listed, entries)
		}
	}
	r.expectContents(want)
}

func TestAFeedIsTrimmedByFourRules(t *testing.T) {
	type rules struct {
		flags             string
		snapshots, deltas int
	}
	each(t, map[string]rules{
		"none":                    {"", 4, 4},
		"count":                   {"--snapshots-max-keep-count 1 --deltas-max-keep-count 3", 1, 3},
		"interval":                {"--deltas-max-keep-interval 2d", 4, 2},
		"count over interval":     {"--snapshots-max-keep-interval 1h --snapshots-must-keep-count 1", 1, 4},
		"interval over count":     {"--deltas-max-keep-count 1 --deltas-must-keep-interval 3d", 4, 3},
		"the stricter of the two": {"--deltas-max-keep-count 3 --deltas-max-keep-interval 1d", 4, 1},
	}, func(t *testing.T, c rules) {
		snapshots, deltas := daily("snapshots", 4), daily("deltas", 4)
		_, m, r := feedReplica(t, slices.Concat(snapshots, deltas[2:], deltas[:2])...)
		r.args = append(r.args, strings.Fields(c.flags)...)
		r.sync().OK()
		r.expectEntries(slices.Concat(snapshots[:c.snapshots], deltas[:c.deltas])...)
		for _, e := range slices.Concat(snapshots[c.snapshots:], deltas[c.deltas:]) {
			expectNone(t, "an entry that is not kept was fetched", m.Requests(e.Path))
		}
		r.expectIdle(m)
	})
}

func TestAFeedFollowsItsUpstreamAndItsRules(t *testing.T) {
	t.Parallel()
	deltas := daily("deltas", 6)
	feed, _, r := feedReplica(t, deltas[1:]...)
	r.sync().OK()
	deltas[1].Seed = "again"
	feed.Publish(deltas[:5]...)
	r.sync().OK()
	r.expectEntries(deltas[:5]...)

	r.sync("--deltas-max-keep-count", "4").OK()
	r.expectEntries(deltas[:4]...)
	sure(t, os.Truncate(r.path(deltas[0].Path), 1))
	r.sync().OK()
	r.expectEntries(deltas[:5]...)
}

func TestAFeedsManifestWaitsForItsEntries(t *testing.T) {
	t.Parallel()
	deltas := daily("deltas", 3)
	feed, m, r := feedReplica(t, deltas[2])
	r.sync().OK()
	old := r.tree()[rig.Manifest]
	feed.Publish(deltas...)
	m.Behave(rig.On(deltas[0].Path, rig.Corrupt))
	expectExit(t, r.sync().Result, 1, deltas[0].Path)
	r.expectNames("deltas/", deltas[1].Path, deltas[2].Path)
	if r.tree()[rig.Manifest] != old {
		t.Error("the manifest is ahead of its files")
	}
	m.Behave()
	r.sync().OK()
	r.expectEntries(deltas...)
}

func TestAFeedIsPublishedWithoutAnEntryThatIsGone(t *testing.T) {
	t.Parallel()
	deltas := daily("deltas", 3)
	_, m, r := feedReplica(t, deltas...)
	m.Behave(rig.On(deltas[2].Path, rig.Status(http.StatusNotFound)))
	expectExit(t, r.sync().Result, 1, deltas[2].Path)
	r.expectEntries(deltas[:2]...)
	m.Behave()
	r.sync().OK()
	r.expectEntries(deltas...)
}

func TestAFeedsSideFilesFollowIt(t *testing.T) {
	t.Parallel()
	const codes = "feed-codes.json"
	feed, _, r := feedReplica(t)
	for i, text := range []string{`{"a": 1}`, `{"b": 2}`} {
		feed.Put(codes, text)
		feed.Publish(daily("deltas", i+1)...)
		r.sync("--side-file", codes).OK()
		if got := r.tree()[codes].Data; got != text {
			t.Errorf("the side file has %q, want %q", got, text)
		}
	}
}

func TestAFeedWithItsOwnFieldNames(t *testing.T) {
	t.Parallel()
	deltas := daily("deltas", 2)
	feed, _, r := feedReplica(t, deltas...)
	rename := strings.NewReplacer(`"snapshots"`, `"fulls"`, `"deltas"`, `"serial": 9007199254740993, "diffs"`, `"path"`, `"note": "kept", "file"`, `"time"`, `"at"`)
	feed.Put(rig.Manifest, rename.Replace(string(feed.Current().File(rig.Manifest))))
	expectFailure(t, r.sync().Result)

	r.sync("--field", "deltas=diffs", "--field", "path=file", "--field", "time=at", "--deltas-max-keep-count", "1").OK()
	r.expectNames("", rig.Manifest, deltas[0].Path)
	manifest := r.tree()[rig.Manifest].Data
	if !strings.Contains(manifest, "9007199254740993") || strings.Count(manifest, `"kept"`) != 1 {
		t.Errorf("the manifest lost upstream's other fields, or was not trimmed:\n%s", manifest)
	}
}

// savedForms are what editors and shells on other systems make of a text.
var savedForms = map[string]func(string) string{
	"with a byte order mark": func(text string) string { return "\ufeff" + text },
	"with CRLF":              strings.NewReplacer("\n", "\r\n").Replace,
	"in UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
}

func TestAManifestHoweverItIsSaved(t *testing.T) {
	each(t, savedForms, func(t *testing.T, save func(string) string) {
		deltas := daily("deltas", 2)
		feed, _, r := feedReplica(t, deltas...)
		feed.Put(rig.Manifest, save(string(feed.Current().File(rig.Manifest))))
		r.sync("--deltas-max-keep-count", "1").OK()
		r.expectEntries(deltas[0])
	})
}
