package disktree

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
	"aptriever/ports"
)

var _ ports.Folder = (*Folder)(nil)

func TestMain(m *testing.M) {
	if dir := os.Getenv(holderVariable); dir != "" {
		hold(dir)
	}
	goleak.VerifyTestMain(m)
}

// A tester is a test, or one case of a property.
type tester interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// files gives each one's content by its name. A link's is "-> target", and an empty folder's name ends in a slash.
type files = map[string]string

var upstreamTime = time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func open(t tester, dir string, mode Mode) *Folder {
	t.Helper()
	f, err := Open(dir, mode, "tree")
	must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func sum(text string) digest.Digest { return digest.SHA256.Of([]byte(text)) }

func receipt(name, text string) replica.Receipt {
	return replica.Receipt{
		Name: replica.Name(name), Standing: replica.Written, Size: int64(len(text)), Digest: sum(text), Modified: upstreamTime, ETag: text,
	}
}

// drafted gives the change that publishes a new draft.
func drafted(t tester, f *Folder, act replica.Act, name, text string) replica.Change {
	t.Helper()
	id := sum(name + "\n" + text)
	d, _, err := f.Draft(id, int64(len(text)))
	must(t, err)
	_, err = d.WriteAt([]byte(text), 0)
	must(t, errors.Join(err, d.Commit(sum(text)), d.Close()))
	return replica.Change{Act: act, Receipt: receipt(name, text), Draft: id}
}

func bare(act replica.Act, name string) replica.Change {
	return replica.Change{Act: act, Name: replica.Name(name)}
}

func batchOf(changes ...replica.Change) replica.Batch { return replica.Batch{Changes: changes} }

func commit(t tester, f *Folder, batch replica.Batch) {
	t.Helper()
	if failures := f.Commit(batch); len(failures) > 0 {
		t.Fatalf("failed: %v", failures)
	}
}

// fill is one whole run, which creates files.
func fill(t tester, dir string, with files) {
	t.Helper()
	f := open(t, dir, Writing)
	var batch replica.Batch
	for name, text := range with {
		batch.Changes = append(batch.Changes, drafted(t, f, replica.Create, name, text))
	}
	commit(t, f, batch)
	must(t, f.Close())
}

// plant makes somebody else's files.
func plant(t tester, dir string, foreign files) {
	t.Helper()
	for name, text := range foreign {
		path := dir + "/" + name
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			must(t, os.Symlink(target, path))
		} else if !strings.HasSuffix(name, "/") {
			must(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

// everything includes the state.
func everything(t tester, dir string) files {
	t.Helper()
	found := files{}
	must(t, ignoreMissing(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		name := path[len(dir)+1:]
		delete(found, filepath.Dir(name)+"/")
		if entry.IsDir() {
			found[name+"/"] = ""
		} else if target, err := os.Readlink(path); err == nil {
			found[name] = "-> " + target
		} else {
			data, err := os.ReadFile(path)
			found[name] = string(data)
			return err
		}
		return nil
	})))
	return found
}

func published(t tester, dir string) files {
	t.Helper()
	found := everything(t, dir)
	maps.DeleteFunc(found, func(name, _ string) bool { return strings.HasPrefix(name, replica.StateFolder) })
	return found
}

// vouched gives the content that each receipt was made for.
func vouched(t tester, f *Folder) files {
	t.Helper()
	found, last := files{}, replica.Name("")
	for r, err := range f.Receipts() {
		must(t, err)
		if r.Name <= last {
			t.Fatalf("%q comes after %q", r.Name, last)
		}
		found[string(r.Name)], last = r.ETag, r.Name
	}
	return found
}

func same(t tester, what string, got, want files) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func wantError(t tester, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
}

// crashAt runs do as a process that dies at its nth crash point, and reports whether it came that far.
func crashAt(n int, f *Folder, do func()) (crashed bool) {
	type death struct{}
	defer func() {
		crashPoint = func() {}
		switch cause := recover(); cause {
		case nil:
		case death{}:
			f.temporary, crashed = "", true
			_ = f.release()
		default:
			panic(cause)
		}
	}()
	crashPoint = func() {
		if n--; n < 0 {
			panic(death{})
		}
	}
	do()
	return false
}
