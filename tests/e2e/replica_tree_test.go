package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aptriever/tests/rig"
)

var (
	awkwardFiles = map[string]string{
		"plain.txt": "1", "empty": "", "with space.txt": "2", "café/crème brûlée.txt": "3", "100%.txt": "4", "%41.txt": "5",
		"c++/a+b.txt": "6", "#1/no#2.txt": "7", "what?.txt": "8", `a&b <"it's">.txt`: "9", "re:port;v=1": "10",
		"a/b/c/" + strings.Repeat("long", 20): "11",
	}
	downloads = map[string]string{
		"README": "1", "a.iso": "2", "v1/b.iso": "3", "v1/b.txt": "4", "v1/old/c.iso": "5", "v2/SUMS": "6",
	}
	longAgo = time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)
)

// published gives a folder for a web server, with the files under pub/ and one outside it.
func published(t *testing.T, files map[string]string) (root string) {
	root = rig.PublicDir(t)
	rig.Publish(root, map[string]string{"outside/secret": "not in the tree"})
	republish(t, root, files, longAgo)
	return root
}

func republish(t *testing.T, root string, files map[string]string, modified time.Time) {
	rig.Publish(filepath.Join(root, "pub"), files)
	for name := range files {
		sure(t, os.Chtimes(filepath.Join(root, "pub", name), modified, modified))
	}
}

func treeReplica(t *testing.T, files map[string]string) (root string, server *rig.FileServer, r *replica) {
	root = published(t, files)
	server = rig.NewFileServer(t, root)
	return root, server, newReplica(t, server.URL+"/pub")
}

func TestATreeFromEveryWebServer(t *testing.T) {
	type server func(testing.TB, string) string
	apache := func(options string) server {
		return func(t testing.TB, dir string) string { return rig.Apache(t, dir, "IndexOptions "+options) }
	}
	each(t, map[string]server{
		"nginx":             func(t testing.TB, dir string) string { return rig.Nginx(t, dir) },
		"Apache":            apache("None"),
		"Apache, fancy":     apache("FancyIndexing"),
		"Apache as a table": apache("FancyIndexing HTMLTable VersionSort"),
		"Python":            rig.Python,
		"Go":                func(t testing.TB, dir string) string { return rig.NewFileServer(t, dir).URL },
	}, func(t *testing.T, serve server) {
		root, all := published(t, awkwardFiles), len(awkwardFiles)
		r := newReplica(t, serve(t, root)+"/pub/?C=M;O=A")
		r.sync().Expect(rig.Counts{New: all})
		r.expectContents(awkwardFiles)
		for name, f := range r.tree() {
			if !f.Modified.Equal(longAgo) {
				t.Errorf("%s is dated %v, and upstream %v", name, f.Modified, longAgo)
			}
		}
		r.expectUntouched(func() { r.sync().Expect(rig.Counts{Current: all}) })

		republish(t, root, map[string]string{"plain.txt": "x", "c++/new": "y"}, longAgo.Add(time.Hour))
		r.sync().Expect(rig.Counts{New: 1, Changed: 1, Current: all - 1})
		r.expectContents(rig.Snapshot(filepath.Join(root, "pub")).Contents())
	})
}

func TestATreeIsSelectedByPatternsAndDepth(t *testing.T) {
	each(t, map[string]string{
		"--include *.iso":                "a.iso v1/b.iso v1/old/c.iso",
		"--include *.iso --exclude old":  "a.iso v1/b.iso",
		"--include v1/*.{iso,txt}":       "v1/b.iso v1/b.txt",
		"--exclude v1/ --exclude README": "a.iso v2/SUMS",
		"--depth 1":                      "README a.iso",
		"--depth 2 --include **/*.iso":   "a.iso v1/b.iso",
	}, func(t *testing.T, want string) {
		_, flags, _ := strings.Cut(t.Name(), "/")
		_, server, r := treeReplica(t, downloads)
		r.sync(strings.Split(flags, "_")...).OK()
		r.expectNames("", strings.Fields(want)...)
		expectNone(t, "the walk left its base", server.Requests("outside"))
	})
}

func TestATreeFollowsRedirectsOnlyWithinItsBase(t *testing.T) {
	t.Parallel()
	root := published(t, map[string]string{"v1/file": "1", "latest/stub": "", "away/stub": "", "moved": ""})
	r := newReplica(t, rig.Nginx(t, root,
		"location = /pub/away/ { return 302 /outside/; }",
		"location = /pub/latest/ { return 302 /pub/v1/; }",
		"location = /pub/moved { return 302 /pub/v1/file; }")+"/pub")
	expectExit(t, r.sync().Result, 1, "away/")
	r.expectNames("secret")
	if tree := r.tree(); tree["v1/file"].Data != "1" || tree["moved"].Data != "1" {
		t.Errorf("the replica has %q", tree.Contents())
	}
}

func TestATreeWithALoopOfLinksEnds(t *testing.T) {
	t.Parallel()
	root := published(t, downloads)
	sure(t, os.Symlink(".", filepath.Join(root, "pub/self")))
	sure(t, os.Symlink("..", filepath.Join(root, "pub/v1/up")))
	r := newReplica(t, rig.Nginx(t, root)+"/pub/")
	r.sync().OK()
	r.expectContents(downloads)
}

func TestWhatBecomesOfAFileThatATreeDropped(t *testing.T) {
	each(t, map[string]rig.Counts{
		"keep": {Current: 5, Obsolete: 1}, "preview": {Current: 5, Obsolete: 1}, "move": {Current: 5, Removed: 1}, "delete": {Current: 5, Removed: 1},
	}, func(t *testing.T, counts rig.Counts) {
		root, _, r := treeReplica(t, downloads)
		r.sync().OK()
		sure(t, os.Remove(filepath.Join(root, "pub/a.iso")))
		plant(t, r.path("mine"), []byte("not aptriever's"))
		want, disposal := r.tree().Contents(), filepath.Base(t.Name())

		r.expectUntouched(func() { r.sync("--obsolete", disposal, "--dry-run").OK() })
		r.sync("--obsolete", disposal).Expect(counts)
		if counts.Removed > 0 {
			delete(want, "a.iso")
		}
		r.expectContents(want)
		if moved := filesUnder(r.dir+".obsolete", "a.iso"); (len(moved) == 1) != (disposal == "move") {
			t.Errorf("beside the replica is %q", moved)
		}
	})
}

func TestVerifyContentFindsWhatSizeAndTimeHide(t *testing.T) {
	t.Parallel()
	_, _, r := treeReplica(t, downloads)
	r.sync().OK()
	sure(t, os.Chtimes(plant(t, r.path("a.iso"), []byte("x")), longAgo, longAgo))
	r.sync().Expect(rig.Counts{Current: 6})
	r.sync("--verify-content").Expect(rig.Counts{Changed: 1, Current: 5})
	r.expectContents(downloads)
}

func TestMissingOnlyAsksAboutNothingButWhatIsChecked(t *testing.T) {
	t.Parallel()
	root, server, r := treeReplica(t, downloads)
	r.sync().OK()
	republish(t, root, map[string]string{"a.iso": "new", "v2/SUMS": "new", "v2/d.iso": "new"}, longAgo.Add(time.Hour))
	server.Forget()
	r.sync("--missing-only", "--check", "SUMS").OK()
	want := maps.Clone(downloads)
	want["v2/SUMS"], want["v2/d.iso"] = "new", "new"
	r.expectContents(want)
	expectNone(t, "a file that is there was asked about", server.Requests("a.iso"))
}

// A busy machine only adds to these times, so the bounds cannot fail by chance.
func TestCapsReachTheServer(t *testing.T) {
	files := map[string]string{}
	for i := range 20 {
		files[fmt.Sprint(i)] = rig.Noise(fmt.Sprint(i), 100*kB)
	}
	each(t, map[string]string{"--max-rate": "1MB", "--max-requests": "10"}, func(t *testing.T, limit string) {
		_, server, r := treeReplica(t, files)
		arrivals := make(chan time.Time, 100)
		server.Behave(func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
			arrivals <- time.Now()
			next(w, r)
		})
		r.sync(filepath.Base(t.Name()), limit).OK()
		if took := time.Since(<-arrivals); took < time.Second {
			t.Errorf("two seconds' worth took %v", took)
		}
		r.expectContents(files)
	})
}
