package disktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/replica"
	"aptriever/domain/span"
	"aptriever/ports"
)

func TestPublishedFile(t *testing.T) {
	defer unix.Umask(unix.Umask(0o027))
	dir := t.TempDir() + "/new/replica"
	fill(t, dir, files{"a/b": "text"})
	for name, want := range map[string]fs.FileMode{"": 0o750, "a": 0o750, "a/b": 0o640, ".aptriever": 0o700} {
		if info, err := os.Stat(dir + "/" + name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%q is %v, %v", name, info, err)
		}
	}
	f := open(t, dir, Writing)
	if got := f.Look("a/b"); got != (replica.Local{Exists: true, Size: 4, Modified: upstreamTime}) {
		t.Errorf("Look gave %+v", got)
	}
	blob, err := f.Open("a/b")
	must(t, err)
	defer blob.Close()
	if text, err := io.ReadAll(blob); string(text) != "text" || blob.Size != 4 {
		t.Errorf("read %q of %d bytes, %v", text, blob.Size, err)
	}
}

func TestNoteKeepsEveryFieldAndDatesOnlyAWrittenFile(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"found": "1", "written": "2"})
	later := upstreamTime.Add(time.Hour)
	want := []replica.Receipt{
		{Name: "absent", Standing: replica.Absent, Size: -1},
		{Name: "found", Standing: replica.Found, Modified: later},
		{Name: "written", Standing: replica.Written, Size: 1, Digest: sum("2"), Modified: later, ETag: "W/\"\t\xff\"", Obsolete: upstreamTime},
	}
	f := open(t, dir, Writing)
	for _, r := range want {
		commit(t, f, batchOf(replica.Change{Act: replica.Note, Receipt: r}))
	}
	same(t, "the receipts of the opening", vouched(t, f), files{"found": "1", "written": "2"})
	if f.Look("found").Modified != upstreamTime || f.Look("written").Modified != later {
		t.Errorf("got %v and %v", f.Look("found"), f.Look("written"))
	}
	must(t, f.Close())
	var got []replica.Receipt
	for r, err := range open(t, dir, Reading).Receipts() {
		must(t, err)
		got = append(got, r)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestNoLinkIsFollowed(t *testing.T) {
	top := t.TempDir()
	plant(t, top, files{
		"outside/file": "secret", "real/out": "-> ../outside", "real/link": "-> ../outside/file",
		"real/in": "-> folder", "real/folder/file": "foreign", "replica": "-> real",
	})
	f := open(t, top+"/replica", Writing)
	before := published(t, top+"/real")
	for name, reason := range map[string]string{
		"out/file": "out is a symbolic link", "out/new/file": "out is a symbolic link", "link": "link is a symbolic link",
		"in/file": "in is a symbolic link", "folder": "folder is a folder", "folder/file/more": "folder/file is a file",
	} {
		wantError(t, f.Look(replica.Name(name)).Obstacle, reason)
		_, err := f.Open(replica.Name(name))
		wantError(t, err, reason)
		for _, c := range []replica.Change{drafted(t, f, replica.Create, name, "x"), drafted(t, f, replica.Replace, name, "y")} {
			wantError(t, f.Commit(batchOf(c))[c.Name], reason)
		}
		commit(t, f, batchOf(replica.Change{Act: replica.Note, Receipt: receipt(name, "x")}))
		commit(t, f, batchOf(bare(replica.Remove, name)))
		commit(t, f, batchOf(bare(replica.Forget, name)))
	}
	wantError(t, f.Commit(replica.Batch{Swap: "out", Changes: []replica.Change{drafted(t, f, replica.Replace, "out/file", "x")}})["out/file"], "link")
	same(t, "the replica", published(t, top+"/real"), before)
	same(t, "outside", everything(t, top+"/outside"), files{"file": "secret"})
	if info, err := os.Stat(top + "/outside/file"); err != nil || info.ModTime().Equal(upstreamTime) {
		t.Errorf("the file outside is %v, %v", info, err)
	}
}

func TestBadChangesFailAlone(t *testing.T) {
	top := t.TempDir()
	f := open(t, top+"/replica", Writing)
	good, short, lost := drafted(t, f, replica.Create, "good", "1"), drafted(t, f, replica.Create, "short", "2"), bare(replica.Create, "lost")
	twin := good
	twin.Name, short.Size, lost.Draft = "twin", 5, sum("nothing")
	busy := drafted(t, f, replica.Create, "busy", "3")
	d, _, err := f.Draft(busy.Draft, 1)
	must(t, err)
	defer d.Close()
	failures := f.Commit(batchOf(good, twin, short, lost, busy,
		drafted(t, f, replica.Create, "../escape", "4"), drafted(t, f, replica.Replace, ".aptriever/v1/identity", "5")))
	for name, want := range map[replica.Name]error{
		"good": nil, "twin": errTwice, "short": errNoDraft, "lost": errNoDraft, "busy": ports.ErrInUse,
		"../escape": replica.ErrEscapes, ".aptriever/v1/identity": replica.ErrOwnName,
	} {
		if !errors.Is(failures[name], want) {
			t.Errorf("%s gave %v, want %v", name, failures[name], want)
		}
	}
	must(t, f.Close())
	same(t, "the receipts", vouched(t, open(t, top+"/replica", Writing)), files{"good": "1"})
	same(t, "the files", published(t, top+"/replica"), files{"good": "1"})
}

func TestStateIsChecked(t *testing.T) {
	for reason, state := range map[string]files{
		"newer aptriever": {".aptriever/v2/": ""},
		"symbolic link":   {".aptriever": "-> elsewhere", "elsewhere/": ""},
		"is a file":       {".aptriever": "text"},
	} {
		dir := t.TempDir()
		plant(t, dir, state)
		for _, mode := range []Mode{Writing, Reading, Visiting} {
			_, err := Open(dir, mode, "tree")
			wantError(t, err, reason)
		}
		same(t, "the folder", everything(t, dir), state)
	}
}

func TestIdentityBindsOnceThereAreReceipts(t *testing.T) {
	dir := t.TempDir()
	f, err := Open(dir, Writing, "apt")
	must(t, err)
	must(t, f.Close())
	fill(t, dir, files{"a": "1"})
	for _, mode := range []Mode{Writing, Reading} {
		_, err = Open(dir, mode, "feed feed.json")
		wantError(t, err, `"tree"`, `"feed feed.json"`)
	}
	open(t, dir, Writing)
}

func TestUnchangedRunRewritesNothing(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"a": "1"})
	f := open(t, dir, Writing)
	plant(t, f.Scratch(), files{"memory": "kept"})
	stamps := func() files {
		return files{
			"receipts": string(stampOf(f.Look(statePath(receiptsFile)))), "identity": string(stampOf(f.Look(statePath(identityFile)))),
		}
	}
	before := stamps()
	must(t, f.Close())
	f = open(t, dir, Writing)
	commit(t, f, batchOf())
	must(t, f.Close())
	f = open(t, dir, Writing)
	same(t, "the state", stamps(), before)
	same(t, "the scratch folder", everything(t, f.Scratch()), files{"memory": "kept"})
}

func TestDamageLosesOnlyItsReceipts(t *testing.T) {
	dir, all := t.TempDir(), files{"a": "1", "b": "2", "c": "3", "d": "4"}
	fill(t, dir, all)
	path := state{tree(dir)}.path(receiptsFile)
	text, err := os.ReadFile(path)
	must(t, err)
	damaged := strings.Replace(string(text), "b\twritten", "z\twritten", 1)
	must(t, os.WriteFile(path, []byte("\x00\n"+damaged[:len(damaged)-4]), 0o600))
	same(t, "the receipts", vouched(t, open(t, dir, Writing)), files{"a": "1", "c": "3"})
	same(t, "the files", published(t, dir), all)
}

func TestReaderLeavesNoTrace(t *testing.T) {
	top := t.TempDir()
	f := open(t, top+"/missing", Reading)
	wantError(t, f.Commit(batchOf(drafted(t, f, replica.Create, "a", "1")))["a"], "reading")
	if f.Look("a") != (replica.Local{}) || len(vouched(t, f)) > 0 {
		t.Errorf("a missing folder has %v and %v", f.Look("a"), vouched(t, f))
	}
	f.Tidy(true)
	scratch := f.Scratch()
	must(t, f.Close())
	same(t, "the parent", everything(t, top), files{})
	if _, err := os.Stat(scratch); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the scratch folder is left: %v", err)
	}
}

func TestFoldsAgreesWithTheFileSystem(t *testing.T) {
	dir := t.TempDir()
	plant(t, dir, files{"probe": ""})
	_, err := os.Stat(dir + "/PROBE")
	if got := open(t, dir+"/missing", Reading).Folds(); got != (err == nil) {
		t.Errorf("Folds gave %v, and the other case %v", got, err)
	}
}

// interrupt leaves a draft of 10 bytes with its first 4.
func interrupt(t *testing.T, f *Folder) {
	t.Helper()
	d, _, err := f.Draft(sum("id"), 10)
	must(t, err)
	if _, _, err := f.Draft(sum("id"), 10); !errors.Is(err, ports.ErrInUse) {
		t.Errorf("opening it twice gave %v", err)
	}
	_, err = d.WriteAt([]byte("half"), 0)
	must(t, errors.Join(err, d.Note(span.Set{{To: 4}}), d.Close()))
}

func wantHeld(t *testing.T, f *Folder, size, want int64) {
	t.Helper()
	d, have, err := f.Draft(sum("id"), size)
	must(t, err)
	if must(t, d.Close()); have.Len() != want {
		t.Errorf("the draft holds %v, want %d bytes", have, want)
	}
}

func TestDraftResumesUntilTidy(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir, Writing)
	interrupt(t, f)
	must(t, f.Close())
	wantHeld(t, open(t, dir, Reading), 10, 0)
	f = open(t, dir, Writing)
	wantHeld(t, f, 10, 4)
	f.Tidy(true)
	wantHeld(t, f, 10, 0)
}

func TestCommittedDraftMayBeReadAgain(t *testing.T) {
	dir, want := t.TempDir(), files{"empty": "", "full": "text"}
	f := open(t, dir, Writing)
	for name, text := range want {
		c := drafted(t, f, replica.Create, name, text)
		d, _, err := f.Draft(c.Draft, c.Size)
		must(t, err)
		must(t, d.Close())
		commit(t, f, batchOf(c))
	}
	same(t, "the files", published(t, dir), want)
}

func TestDraftOfUnknownSizeStartsEmpty(t *testing.T) {
	f := open(t, t.TempDir(), Writing)
	interrupt(t, f)
	d, have, err := f.Draft(sum("id"), -1)
	must(t, err)
	_, err = d.WriteAt([]byte("ab"), 0)
	if must(t, errors.Join(err, d.Commit(sum("ab")), d.Close())); len(have) > 0 {
		t.Errorf("it held %v", have)
	}
	wantHeld(t, f, 2, 2)
}

func TestDraftNeverWritesToAPublishedFile(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"a": "0123456789"})
	f := open(t, dir, Visiting)
	must(t, errors.Join(f.state.make(f.drafts), os.Link(dir+"/a", f.draftPath(sum("id")))))
	interrupt(t, f)
	same(t, "the files", published(t, dir), files{"a": "0123456789"})
}

func TestVisitorsLeaveOnlyTheirFiles(t *testing.T) {
	dir, want := t.TempDir()+"/new", files{}
	var visitors sync.WaitGroup
	for i := range 40 {
		name := fmt.Sprint(i)
		want[name] = name
		visitors.Go(func() {
			f := open(t, dir, Visiting)
			commit(t, f, batchOf(drafted(t, f, replica.Create, name, name)))
			f.Tidy(true)
			must(t, f.Close())
		})
	}
	visitors.Wait()
	same(t, "the folder", everything(t, dir), want)
}

func TestVisitorAndWriterLeaveEachOtherAlone(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"a": "1"})
	writer, visitor := open(t, dir, Writing), open(t, dir, Visiting)
	interrupt(t, visitor)
	commit(t, visitor, batchOf(drafted(t, visitor, replica.Create, "b", "2")))
	same(t, "the visitor's receipts", vouched(t, visitor), files{})
	visitor.Tidy(true)
	must(t, visitor.Close())
	writer.Tidy(true)
	must(t, writer.Close())
	same(t, "the receipts", vouched(t, open(t, dir, Writing)), files{"a": "1"})
	wantHeld(t, open(t, dir, Visiting), 10, 4)
}

func TestVisitorTidiesOldDrafts(t *testing.T) {
	then := time.Now().Add(draftfile.Life + time.Hour)
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir(), Visiting)
		interrupt(t, f)
		time.Sleep(time.Until(then))
		f.Tidy(true)
		wantHeld(t, f, 10, 0)
	})
}
