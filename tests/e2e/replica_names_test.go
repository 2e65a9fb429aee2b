package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/tests/rig"
)

// badNames try to leave the folder, to reach the state, or to share a place. Of each pair, one may be taken.
var badNames = map[string][]string{
	"upwards":               {"../escaped"},
	"up from below":         {"a/../../escaped"},
	"backslashes":           {`a\..\..\escaped`},
	"the state":             {".aptriever/v1/identity"},
	"the state in capitals": {".APTRIEVER/v1/identity"},
	"a line break":          {"a\rb"},
	"too long":              {strings.Repeat("x", 256)},
	"file and folder":       {"a", "a/b"},
	"Unicode forms":         {"caf\u00e9", "cafe\u0301"},
}

// expectConfined runs a sync that must refuse a name, and publish at most one of a pair.
func (r *replica) expectConfined(names []string, good ...string) {
	r.t.Helper()
	if o := r.sync(); o.Exit != 1 || len(o.Failures) == 0 {
		r.t.Errorf("aptriever exited with %d:\n%s", o.Exit, o.Output)
	}
	written := slices.DeleteFunc(rig.Snapshot(filepath.Dir(r.dir)).Names(), func(name string) bool {
		inside, ok := strings.CutPrefix(name, "replica/")
		return ok && slices.Contains(good, inside)
	})
	if len(written) >= len(names) || len(written) == 1 && !slices.Contains(names, strings.TrimPrefix(written[0], "replica/")) {
		r.t.Errorf("it wrote %q", written)
	}
	if identity, _ := os.ReadFile(r.path(".aptriever/v1/identity")); string(identity) == bait {
		r.t.Error("it overwrote its state")
	}
}

const bait = "bait"

// baitFor answers every request but some with the same file.
func baitFor(but func(path string) bool) rig.Behaviour {
	return rig.When(func(r *http.Request) bool { return !but(r.URL.Path) }, func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		http.ServeContent(w, r, "", longAgo, strings.NewReader(bait))
	})
}

func TestAFeedsBadNamesAreRefused(t *testing.T) {
	each(t, badNames, func(t *testing.T, names []string) {
		var entries []map[string]any
		for _, name := range names {
			entries = append(entries, map[string]any{"path": name, "size": len(bait), "sha256": rig.SHA256.Of([]byte(bait)), "time": longAgo})
		}
		manifest, err := json.Marshal(map[string]any{"snapshots": entries, "deltas": []any{}})
		sure(t, err)
		feed, m, r := feedReplica(t)
		feed.Put(rig.Manifest, string(manifest))
		m.Behave(baitFor(func(path string) bool { return strings.HasSuffix(path, rig.Manifest) }))
		r.expectConfined(names)
	})
}

func TestAnArchivesBadNamesAreRefused(t *testing.T) {
	each(t, badNames, func(t *testing.T, names []string) {
		var index string
		for i, name := range names {
			index += fmt.Sprintf("Package: p%d\nVersion: 1\nArchitecture: all\nFilename: %s\nSize: %d\nSHA256: %s\n\n", i, name, len(bait), rig.SHA256.Of([]byte(bait)))
		}
		release := fmt.Sprintf("Date: %s\nSHA256:\n %s %d Packages\n", longAgo.Format(time.RFC1123), rig.SHA256.Of([]byte(index)), len(index))
		m := rig.NewMirror(t, rig.Files(map[string]string{"Packages": index, "Release": release}),
			baitFor(func(path string) bool { return strings.Contains(path, "Release") || strings.Contains(path, "Packages") }))
		newReplica(t, m.URL(), "--suite", "./").expectConfined(names)
	})
}

func TestATreesBadNamesAreRefused(t *testing.T) {
	each(t, map[string][]string{
		"escaped dots":    {"%2e%2e/escaped"},
		"escaped slashes": {"a%2f..%2f..%2fescaped"},
		"backslashes":     {"a%5c..%5c..%5cescaped"},
		"the state":       {".aptriever/v1/identity"},
		"a line break":    {"a%0ab"},
		"a zero":          {"a%00b"},
		"file and folder": {"a", "a/b"},
		"Unicode forms":   {"caf\u00e9", "cafe\u0301"},
	}, func(t *testing.T, links []string) {
		isListing := func(path string) bool { return path == rig.Root+"/" }
		m := rig.NewMirror(t, rig.Files(nil), baitFor(isListing), func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			for _, link := range append(links, "good", "../escaped", "/escaped") {
				fmt.Fprintf(w, "<a href=\"%s\">a file</a>\n", link)
			}
		})
		r := newReplica(t, m.URL())
		r.expectConfined(links, "good")
		r.expectNames("good", "good")
	})
}
