package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aptriever/tests/rig"
)

func TestAFeedKeepsItsSnapshotWhileTheNextIsMissing(t *testing.T) {
	t.Parallel()
	old, next := rig.Entry{Path: "snapshots/old", Size: kB, Age: time.Hour}, rig.Entry{Path: "snapshots/next", Size: kB}
	feed, m, r := feedReplica(t, old)
	r.args = append(r.args, "--snapshots-max-keep-count", "1")
	r.sync().OK()
	feed.Publish(old, next)
	m.Behave(rig.On(next.Path, rig.Status(http.StatusNotFound)))
	r.expectRefused("no snapshot")
	r.expectEntries(old)
	m.Behave()
	r.sync().OK()
	r.expectEntries(next)
}

func TestASideFileWaitsForItsManifest(t *testing.T) {
	t.Parallel()
	old, next := rig.Entry{Path: "deltas/old", Size: kB}, rig.Entry{Path: "deltas/next", Size: kB}
	feed, m, r := feedReplica(t, old)
	feed.Put("feed.sig", "old")
	r.args = append(r.args, "--side-file", "feed.sig")
	r.sync().OK()
	feed.Publish(old, next)
	feed.Put("feed.sig", "newer")
	m.Behave(rig.On(next.Path, rig.Corrupt))
	if r.expectRefused("not published"); r.tree()["feed.sig"].Data != "old" {
		t.Error("it is ahead")
	}
}

func TestALaggingMirrorDoesNotTakeAFeedBack(t *testing.T) {
	t.Parallel()
	entries := daily("deltas", 3)
	first, lagging := rig.NewMirror(t, rig.NewFeed(entries...)), rig.NewMirror(t, rig.NewFeed(entries[1:]...))
	r := newReplica(t, first.URL()+"/"+rig.Manifest, lagging.URL()+"/"+rig.Manifest)
	r.sync().OK()
	first.Behave(rig.Status(http.StatusNotFound))
	r.expectRefused("older than the replica's")
	r.expectEntries(entries...)
}

func TestAnOlderReleaseIsPublishedOnlyIfThatIsAllowed(t *testing.T) {
	t.Parallel()
	repo := rig.NewRepo(t, rig.Layout{}, rig.Packages("a", 3, kB)...)
	m, old := rig.NewMirror(t, repo), repo.Current()
	repo.Publish(rig.Package{Name: "new", Size: kB})
	r := newReplica(t, m.URL(), "--suite", "stable")
	r.sync().OK()
	m.Freeze(old)
	r.expectRefused("older than the replica's")
	r.sync("--allow-shrink").OK()
}

func TestAnEmptySuiteIsRefusedBesideOneThatIsGone(t *testing.T) {
	t.Parallel()
	f := followApt(t)
	f.sync().OK()
	f.empty()
	f.expectUntouched(func() { f.expectRefused("suddenly empty", "--suite", "gone") })
}

func TestAFolderThatCannotBeSeenIsNotEmpty(t *testing.T) {
	each(t, map[string]rig.Behaviour{
		"it leads to the top": rig.On("/pub/v1", func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			http.Redirect(w, r, "/pub/", http.StatusFound)
		}),
		"its link has no slash, and it fails": func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
			switch r.URL.Path {
			case "/pub/":
				fmt.Fprint(w, `<a href="kept.txt">1</a><a href="v1">2</a>`)
			case "/pub/v1":
				w.WriteHeader(http.StatusInternalServerError)
			default:
				next(w, r)
			}
		},
	}, func(t *testing.T, trouble rig.Behaviour) {
		f := followTree(t)
		f.args = append(f.args, "--allow-shrink")
		f.sync().OK()
		f.server.Behave(trouble)
		f.expectHeld("v1")
	})
}

func TestALoginFormReplacesNoFileThatHasNoEnding(t *testing.T) {
	t.Parallel()
	_, server, r := treeReplica(t, map[string]string{"SHA256SUMS": "sums"})
	r.sync().OK()
	server.Behave(rig.On("SHA256SUMS", loginForm))
	r.expectRefused("login")
	r.expectContents(map[string]string{"SHA256SUMS": "sums"})
}

func TestACutBodyWithNoLengthIsNotTakenForTheFile(t *testing.T) {
	t.Parallel()
	_, server, r := treeReplica(t, map[string]string{"a.bin": strings.Repeat("x", 1000)})
	isDownload := func(r *http.Request) bool { return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".bin") }
	server.Behave(rig.When(isDownload, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\nxxx")
			_ = conn.Close()
		}
	}))
	r.expectRefused("a.bin")
	r.expectNames("a.bin")
}

func TestOneRunWithOverwriteTakesAFolderOver(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		sure(t, os.RemoveAll(f.path(".aptriever")))
		f.sync("--overwrite").OK()
		f.advance(100 * kB)
		f.expectCaughtUp()
	})
}

func TestAHeldSuiteKeepsTheDraftsOfOneReleaseOnly(t *testing.T) {
	t.Parallel()
	f := followApt(t)
	f.sync().OK()
	f.server.Behave(rig.On(f.added, rig.Status(http.StatusNotFound)))
	var counts []int
	for size := range 3 {
		f.advance(kB + size)
		f.expectRefused("not published")
		drafts, _ := filepath.Glob(f.path(".aptriever/v1/drafts/SHA*"))
		counts = append(counts, len(drafts))
	}
	if counts[0] == 0 || counts[2] > counts[0] {
		t.Errorf("the runs left %v drafts", counts)
	}
}

func TestAFileThatIsServedWithoutALinkStays(t *testing.T) {
	t.Parallel()
	f := followTree(t)
	f.sync().OK()
	f.server.Behave(rig.When(func(r *http.Request) bool { return r.URL.Path == "/pub/v1/" }, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		fmt.Fprint(w, `<a href="kept.txt">1</a><a href="latest.txt">2</a>`)
	}))
	f.sync().OK()
	f.expectNames("old.bin", "v1/old.bin")
}

func TestNoSuiteIsPublishedWhileANamedPackageCannotBeFound(t *testing.T) {
	t.Parallel()
	m := rig.NewMirror(t, rig.NewRepo(t, rig.Layout{}, rig.Package{Name: "here", Size: kB}))
	r := newReplica(t, m.URL(), "--suite", "stable,gone", "--package", "elsewhere,here")
	r.expectRefused("elsewhere")
	r.expectNames("Release")
}

func TestAWrongAndLongerCopyLeavesNoTail(t *testing.T) {
	t.Parallel()
	noHead := rig.When(func(r *http.Request) bool { return r.Method == http.MethodHead }, rig.Status(http.StatusMethodNotAllowed))
	liar := rig.NewMirror(t, rig.Files(map[string]string{"a.bin": "much longer, and wrong"}), noHead)
	honest := rig.NewMirror(t, rig.Files(map[string]string{"a.bin": "right"}), noHead)
	dir := t.TempDir()
	rig.Fetch(t, liar.URL()+"/a.bin", honest.URL()+"/a.bin", "--dir", dir, "--sha256", fmt.Sprintf("%x", sha256.Sum256([]byte("right")))).OK()
	if got := rig.Snapshot(dir)["a.bin"].Data; got != "right" {
		t.Errorf("it holds %q", got)
	}
}

func TestGetRefusesALoginPage(t *testing.T) {
	t.Parallel()
	m := rig.NewMirror(t, rig.Files(nil), rig.LoginPage)
	if o := rig.Fetch(t, m.URL()+"/disk.iso", "--dir", t.TempDir()); o.Exit != 1 || !strings.Contains(o.Output, "web page") {
		t.Errorf("aptriever exited with %d:\n%s", o.Exit, o.Output)
	}
}

func TestGetPassesOverAMirrorThatNeverAnswers(t *testing.T) {
	t.Parallel()
	files := rig.Files(map[string]string{"a.bin": "right"})
	silent, sound := rig.NewMirror(t, files, rig.Delay(time.Hour)), rig.NewMirror(t, files)
	rig.Fetch(t, silent.URL()+"/a.bin", sound.URL()+"/a.bin", "--dir", t.TempDir()).OK()
	if asked := silent.Requests(""); len(asked) != 1 {
		t.Errorf("it was asked %d times", len(asked))
	}
}

func TestALargeFileWithNoDigestIsNotSplicedFromTwoVersions(t *testing.T) {
	t.Parallel()
	const size = 20_000 * kB
	root := published(t, map[string]string{"disk.bin": rig.Noise("old", size)})
	server, next := rig.NewFileServer(t, root), map[string]string{"disk.bin": rig.Noise("new", size)}
	isLater := func(r *http.Request) bool {
		return r.Header.Get("Range") != "" && !strings.HasPrefix(r.Header.Get("Range"), "bytes=0-")
	}
	server.Behave(rig.When(isLater, rig.First(1, func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		republish(t, root, next, longAgo.Add(time.Hour))
		serve(w, r)
	})))
	dir := t.TempDir()
	if rig.Fetch(t, server.URL+"/pub/disk.bin", "--dir", dir).OK(); rig.Snapshot(dir)["disk.bin"].Data != next["disk.bin"] {
		t.Error("it is not the new version")
	}
}
