package e2e_test

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aptriever/tests/rig"
)

// A follower is a replica of any kind, with an upstream that has a second generation to come.
type follower struct {
	*replica
	server interface {
		Behave(...rig.Behaviour)
		Requests(containing string) rig.Requests
		Forget()
	}
	manifest string // a tree has none
	list     string // part of the path of what lists the files
	dropped  string // a file that the second generation lacks
	added    string // and one that only it has
	advance  func(sizeOfAdded int)
	empty    func()
}

var followers = map[string]func(*testing.T) *follower{"apt": followApt, "feed": followFeed, "tree": followTree}

func followApt(t *testing.T) *follower {
	kept, dropped := rig.Packages("kept", 2, 2*kB), rig.Package{Name: "renewed", Size: 2 * kB}
	added := rig.Package{Name: "renewed", Version: "2.0"}
	repo := rig.NewRepo(t, rig.Layout{ByHash: true}, append(kept, dropped)...)
	m := rig.NewMirror(t, repo)
	return &follower{
		replica: newReplica(t, m.URL(), "--suite", "stable", "--grace", "0s"), server: m,
		manifest: repo.InSuite("InRelease"), list: "Release", dropped: repo.Path(dropped), added: repo.Path(added),
		advance: func(size int) {
			added.Size = size
			repo.Publish(added, rig.Package{Name: "other", Size: kB})
		},
		empty: func() { m.Freeze(rig.NewRepo(t, rig.Layout{Date: time.Now()}).Current()) },
	}
}

// followFeed's second generation has one snapshot in the place of another and its deltas.
func followFeed(t *testing.T) *follower {
	old := append(daily("deltas", 3), rig.Entry{Path: "snapshots/old", Size: 100 * kB})
	feed, m, r := feedReplica(t, old...)
	return &follower{
		replica: r, server: m, manifest: rig.Manifest, list: rig.Manifest, dropped: "snapshots/old", added: "snapshots/new",
		advance: func(size int) {
			feed.Publish(rig.Entry{Path: "snapshots/new", Size: size}, rig.Entry{Path: "deltas/new", Size: kB})
		},
		empty: func() { feed.Publish() },
	}
}

func followTree(t *testing.T) *follower {
	root, server, r := treeReplica(t, map[string]string{"kept.txt": "1", "v1/kept.txt": "2", "v1/old.bin": "3", "v1/latest.txt": "4"})
	r.args = append(r.args, "--obsolete", "delete")
	return &follower{
		replica: r, server: server, list: "/pub/", dropped: "v1/old.bin", added: "v2/new.bin",
		advance: func(size int) {
			sure(t, os.Remove(root+"/pub/v1/old.bin"))
			republish(t, root, map[string]string{"v2/new.bin": rig.Noise("new", size), "v1/latest.txt": "5"}, longAgo.Add(time.Hour))
		},
		empty: func() {
			sure(t, os.RemoveAll(root+"/pub"))
			sure(t, os.Mkdir(root+"/pub", 0o755))
		},
	}
}

// eachKind gives a test a replica of each kind that has the first generation.
func eachKind(t *testing.T, test func(*testing.T, *follower)) {
	each(t, followers, func(t *testing.T, follow func(*testing.T) *follower) {
		f := follow(t)
		f.sync().OK()
		test(t, f)
	})
}

// expectRefused runs a sync that must fail, and say why.
func (r *replica) expectRefused(cause string, flags ...string) {
	r.t.Helper()
	if o := r.sync(flags...); o.Exit != 1 || !strings.Contains(o.Output, cause) {
		r.t.Fatalf("aptriever exited with %d, want 1 and %q:\n%s", o.Exit, cause, o.Output)
	}
}

// expectHeld runs a sync that must fail, and leave a manifest's generation whole. A tree must lose no file.
func (f *follower) expectHeld(cause string) {
	f.t.Helper()
	before := f.tree()
	f.expectRefused(cause)
	after := f.tree()
	for name, file := range before {
		if now, exists := after[name]; !exists || f.manifest != "" && now.Data != file.Data {
			f.t.Fatalf("%s is not as it was", name)
		}
	}
}

// expectCaughtUp checks that nothing is left of the trouble once it is over.
func (f *follower) expectCaughtUp() {
	f.t.Helper()
	f.server.Behave()
	f.sync().OK()
	if tree := f.tree(); tree[f.added].Data == "" || tree[f.dropped].Data != "" {
		f.t.Fatalf("the replica has not caught up: %q", tree.Names())
	}
}

func TestAFailingUpstreamLeavesTheLastGeneration(t *testing.T) {
	eachKind(t, func(_ *testing.T, f *follower) {
		f.advance(100 * kB)
		for cause, trouble := range map[string]rig.Behaviour{"login": loginForm, f.list: rig.LoginPage, "401": rig.BasicAuth("a", "b"), "404": rig.Status(404)} {
			f.server.Behave(rig.On(f.list, trouble))
			f.expectUntouched(func() { f.expectRefused(cause) })
		}
		f.expectCaughtUp()
	})
}

func loginForm(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
	fmt.Fprint(w, `<html><form><input name="user"><input type="password"></form><a href="help.html">Help</a></html>`)
}

func TestAFileThatCannotBeHadHoldsItsManifestBack(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		f.advance(100 * kB)
		f.args = append(f.args, "--obsolete", "keep")
		for _, trouble := range []rig.Behaviour{rig.LoginPage, rig.Status(http.StatusForbidden)} {
			f.server.Behave(rig.On(f.added, trouble))
			if f.expectHeld(f.added); f.tree()[f.added].Data != "" {
				t.Fatalf("%s holds %.80q", f.added, f.tree()[f.added].Data)
			}
		}
		f.args = append(f.args, "--obsolete", "delete")
		f.expectCaughtUp()
	})
}

func TestAListingThatFailsHalfWayRemovesNothing(t *testing.T) {
	each(t, map[string]rig.Behaviour{
		"cut": rig.Cut(110), "an error": rig.Status(500), "gone": rig.Status(404), "a portal": rig.LoginPage, "a login form": loginForm,
	}, func(t *testing.T, trouble rig.Behaviour) {
		f := followTree(t)
		f.sync().OK()
		f.advance(kB)
		f.server.Behave(rig.When(func(r *http.Request) bool { return r.URL.Path == "/pub/v1/" }, trouble))
		if f.expectHeld("v1/"); f.tree()[f.added].Data == "" {
			t.Error("the other folders were not fetched")
		}
		f.expectCaughtUp()
	})
}

func TestASuddenlyEmptyUpstreamRemovesNothingUnasked(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		f.empty()
		for range 2 {
			f.expectUntouched(func() { f.expectRefused("--allow-shrink") })
		}
		if f.sync("--allow-shrink").OK(); f.tree()[f.dropped].Data != "" {
			t.Errorf("%s is still there", f.dropped)
		}
	})
}

// holdAt stops the first request for a file until the test has done something.
func (f *follower) holdAt(name string, meanwhile func()) rig.Outcome {
	f.t.Helper()
	asked, done := make(chan struct{}), make(chan struct{})
	isDownload := func(r *http.Request) bool { return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, name) }
	f.server.Behave(rig.When(isDownload, rig.First(1, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		close(asked)
		<-done
		next(w, r)
	})))
	release := sync.OnceFunc(func() { close(done) })
	defer release()
	job := f.start()
	rig.Eventually(f.t, name+" is asked for", func() bool { return isClosed(asked) })
	meanwhile()
	release()
	return job.Outcome()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestASecondWriterIsTurnedAway(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		f.advance(100 * kB)
		alias := t.TempDir() + "/alias"
		sure(t, os.Symlink(f.dir, alias))
		f.holdAt(f.added, func() {
			for _, dir := range []string{f.dir, filepath.Dir(f.dir), f.path("child"), alias} {
				(&replica{t, dir, f.args}).expectRefused("another aptriever")
			}
		}).OK()
		for _, path := range []string{f.path("child"), f.path("../.aptriever")} {
			if _, err := os.Lstat(path); err == nil {
				t.Errorf("%s was made", path)
			}
		}
		f.expectCaughtUp()
	})
}

func TestAFullDiskLeavesTheLastGeneration(t *testing.T) {
	each(t, followers, func(t *testing.T, follow func(*testing.T) *follower) {
		f, disk := follow(t), smallDisk(t, 2*MB)
		f.dir = disk + "/replica"
		f.sync().OK()
		f.advance(200 * kB)
		fill(disk)
		f.expectUntouched(func() { f.expectRefused("space") })

		sure(t, os.Remove(disk+"/ballast"))
		before := f.tree()
		if o := f.holdAt(f.added, func() { fill(disk) }); o.Exit != 1 || !strings.Contains(o.Output, "space") {
			t.Fatalf("on a disk that filled up, aptriever exited with %d:\n%s", o.Exit, o.Output)
		}
		if after := f.tree(); after[f.manifest] != before[f.manifest] || after[f.dropped] != before[f.dropped] {
			t.Fatalf("the last generation is gone: %q", after.Names())
		}
		sure(t, os.Remove(disk+"/ballast"))
		f.expectCaughtUp()
	})
}

func TestSomebodyElsesFilesAreLeftAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		foreign := map[string]string{"notes": "1", filepath.Dir(f.dropped) + "/notes": "2", filepath.Dir(f.manifest) + "/more": "3"}
		rig.Publish(f.dir, foreign)
		rig.Publish(f.dir, map[string]string{f.added: "in the way"})
		f.advance(100 * kB)
		before := f.tree()
		f.expectRefused("--overwrite")
		if after := f.tree(); after[f.added] != before[f.added] || after[f.manifest] != before[f.manifest] {
			t.Fatal("the file in the way was replaced, or the manifest published over it")
		}
		f.sync("--overwrite").OK()
		after := f.tree()
		for name := range foreign {
			if name = filepath.Clean(name); after[name] != before[name] {
				t.Errorf("%s was touched", name)
			}
		}
		if len(after[f.added].Data) < 100*kB {
			t.Errorf("--overwrite left %q", after[f.added].Data)
		}
	})
}

func TestAnObsoleteFileThatSomebodyChangedStays(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		rig.Publish(f.dir, map[string]string{f.dropped: "a day's work"})
		f.advance(100 * kB)
		if f.sync().OK(); f.tree()[f.dropped].Data != "a day's work" {
			t.Errorf("%s is gone", f.dropped)
		}
	})
}

func TestNothingGoesThroughALink(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		outside := &replica{t: t, dir: t.TempDir()}
		f.advance(100 * kB)
		rig.Publish(outside.dir, map[string]string{"target": "not the replica's"})
		sure(t, os.MkdirAll(filepath.Dir(f.path(f.added)), 0o755))
		sure(t, os.Symlink(outside.path("target"), f.path(f.added)))
		outside.expectUntouched(func() { f.expectRefused("symbolic link", "--overwrite", "--obsolete", "keep") })

		sure(t, os.Remove(f.path(f.added)))
		folder := filepath.Dir(f.path(f.dropped))
		sure(t, os.Rename(folder, outside.path("moved")))
		sure(t, os.Symlink(outside.path("moved"), folder))
		outside.expectUntouched(func() { f.expectRefused("symbolic link", "--overwrite", "--allow-shrink") })
	})
}

func TestObsoleteFilesAreKeptShownOrMoved(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		f.advance(100 * kB)
		old := f.tree()[f.dropped]
		f.sync("--obsolete", "keep").OK()
		preview := f.sync("--obsolete", "preview").OK()
		if !strings.Contains(fmt.Sprint(preview.Files), f.dropped) || f.tree()[f.dropped] != old {
			t.Fatalf("the preview shows %v, and leaves %q", preview.Files, f.tree().Names())
		}
		f.sync("--obsolete", "move").OK()
		moved, _ := filepath.Glob(f.dir + ".obsolete/20*")
		if len(moved) != 1 || rig.Snapshot(moved[0])[f.dropped] != old || f.tree()[f.dropped].Data != "" {
			t.Errorf("beside the replica is %q", rig.Snapshot(f.dir+".obsolete").Names())
		}
	})
}

// everyEntry describes all under a folder, with the state and the folders themselves.
func everyEntry(t *testing.T, dir string) map[string]string {
	entries := map[string]string{}
	sure(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			entries[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
		return err
	}))
	return entries
}

func TestALookAheadChangesNothing(t *testing.T) {
	each(t, followers, func(t *testing.T, follow func(*testing.T) *follower) {
		f := follow(t)
		lookAhead := func(shown string) {
			before := everyEntry(t, filepath.Dir(f.dir))
			for _, flag := range []string{"--dry-run", "--list"} {
				if o := f.sync(flag, "--obsolete", "move").OK(); !strings.Contains(fmt.Sprint(o.Files), shown) {
					t.Errorf("%s shows %v, without %s", flag, o.Files, shown)
				}
			}
			if after := everyEntry(t, filepath.Dir(f.dir)); !maps.Equal(before, after) {
				t.Fatalf("there was %q\nand is %q", before, after)
			}
		}
		lookAhead(f.dropped)
		f.sync().OK()
		f.advance(100 * kB)
		lookAhead(f.added)
		expectNone(t, "nothing was to be fetched", slices.DeleteFunc(f.server.Requests(f.added), func(r rig.Request) bool { return r.Method == http.MethodHead }))
		f.expectCaughtUp()
	})
}
