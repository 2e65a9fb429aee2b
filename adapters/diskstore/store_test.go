package diskstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"aptriever/domain/digest"
	"aptriever/domain/span"
	"aptriever/ports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const content = "the bytes of a package"

var (
	key  = keyOf(content)
	size = int64(len(content))
)

func keyOf(text string) ports.Key { return ports.Key{Digest: digest.SHA256.Of([]byte(text))} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { closeAndWait(s) })
	return s
}

// closeAndWait gives the syncer all the time it needs, which Close does not on a busy machine.
func closeAndWait(s *Store) {
	s.syncer.close()
	s.workers.Wait()
	s.Close()
}

func resume(t *testing.T, s ports.Store, key ports.Key, want ...span.Span) ports.Draft {
	t.Helper()
	d, have, err := s.Resume(key, size)
	must(t, err)
	t.Cleanup(func() { _ = d.Close() })
	if !slices.Equal(have, want) {
		t.Fatalf("the draft holds %v, want %v", have, want)
	}
	return d
}

func write(t *testing.T, d ports.Draft, from, to int64) {
	t.Helper()
	_, err := d.WriteAt([]byte(content[from:to]), from)
	must(t, err)
}

func put(t *testing.T, s ports.Store, space, text string) {
	t.Helper()
	d, err := s.Begin(space, -1)
	must(t, err)
	_, err = d.WriteAt([]byte(text), 0)
	must(t, errors.Join(err, d.Commit(keyOf(text).Digest), d.Close()))
}

func wantFile(t *testing.T, s ports.Store, key ports.Key, want string) {
	t.Helper()
	blob, err := s.Open(key)
	if err != nil {
		t.Errorf("Open: %v", err)
		return
	}
	defer blob.Close()
	got, err := io.ReadAll(blob)
	_, isFile := blob.File.(*os.File)
	if err != nil || string(got) != want || blob.Size != int64(len(want)) || !isFile || !s.Has(key) {
		t.Errorf("got %q of size %d in a %T (%v), want %q", got, blob.Size, blob.File, err, want)
	}
}

func wantMissing(t *testing.T, s ports.Store, key ports.Key) {
	t.Helper()
	if _, err := s.Open(key); !errors.Is(err, fs.ErrNotExist) || s.Has(key) {
		t.Errorf("Open gave %v and Has %v for a missing file", err, s.Has(key))
	}
}

func wantNoDrafts(t *testing.T, s *Store) {
	t.Helper()
	if entries, _ := os.ReadDir(s.layout.drafts("")); len(entries) > 0 {
		t.Errorf("drafts are left: %v", entries)
	}
}

func TestFileIsThereFromCommitOn(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	d := resume(t, s, key)
	write(t, d, 9, size)
	write(t, d, 0, 9)
	must(t, d.Note(span.Set{{To: size}}))
	wantMissing(t, s, key)
	must(t, d.Commit(key.Digest))
	wantFile(t, s, key, content)

	closeAndWait(s)
	if got, err := io.ReadAll(io.NewSectionReader(d, 0, 1000)); err != nil || string(got) != content {
		t.Errorf("the committed draft reads %q, %v", got, err)
	}
	wantNoDrafts(t, s)
	wantFile(t, open(t, dir), key, content)
}

func TestCommittedFileCannotChange(t *testing.T) {
	s := open(t, t.TempDir())
	d := resume(t, s, key)
	write(t, d, 0, size)
	must(t, d.Commit(key.Digest))
	must(t, d.Note(span.Set{{To: 3}}))
	if _, err := d.WriteAt([]byte("late"), 0); err == nil {
		t.Error("a write after Commit succeeded")
	}
	wantFile(t, s, key, content)
}

func TestDraftEndsAtItsSize(t *testing.T) {
	d := resume(t, open(t, t.TempDir()), key)
	if _, err := d.WriteAt([]byte("xx"), size-1); err == nil {
		t.Error("a write past the end succeeded")
	}
	if n, err := d.ReadAt(make([]byte, 100), 0); int64(n) != size || !errors.Is(err, io.EOF) {
		t.Errorf("read %d bytes, %v", n, err)
	}
}

func TestEmptyFile(t *testing.T) {
	s := open(t, t.TempDir())
	d, _, err := s.Resume(keyOf(""), 0)
	must(t, err)
	must(t, errors.Join(d.Commit(keyOf("").Digest), d.Close()))
	wantFile(t, s, keyOf(""), "")
}

func TestLastNoteDecidesWhatCloseKeeps(t *testing.T) {
	s := open(t, t.TempDir())
	d := resume(t, s, key)
	write(t, d, 0, 8)
	must(t, errors.Join(d.Note(span.Set{{To: 2}, {From: 4, To: 8}}), d.Note(span.Set{{To: 8}}), d.Close()))
	must(t, resume(t, s, key, span.Span{To: 8}).Close())

	d = resume(t, s, key, span.Span{To: 8})
	must(t, errors.Join(d.Note(nil), d.Close()))
	wantNoDrafts(t, s)
}

func TestBegunDraftDoesNotOutliveClose(t *testing.T) {
	s := open(t, t.TempDir())
	d, err := s.Begin("", -1)
	must(t, err)
	write(t, d, 0, size)
	must(t, errors.Join(d.Note(span.Set{{To: size}}), d.Close()))
	closeAndWait(s)
	wantNoDrafts(t, s)
}

func TestRemove(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	put(t, s, "", "synced")
	closeAndWait(s)

	s = open(t, dir)
	put(t, s, "", "unsynced")
	must(t, errors.Join(s.Remove(keyOf("synced")), s.Remove(keyOf("unsynced"))))
	closeAndWait(s)
	wantMissing(t, s, keyOf("synced"))
	wantMissing(t, s, keyOf("unsynced"))
	if err := s.Remove(key); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("removing a missing file gave %v", err)
	}
}

func TestSpacesAreApart(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "c0ffee", content)
	closeAndWait(s)
	wantFile(t, s, ports.Key{Space: "c0ffee", Digest: key.Digest}, content)
	wantMissing(t, s, key)
	wantMissing(t, s, ports.Key{Space: "beef", Digest: key.Digest})
	if info, err := os.Stat(s.layout.space("c0ffee")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the space's folder is %v, %v", info, err)
	}
}

func TestBadKeysAreRefused(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "", content)
	for _, bad := range []ports.Key{{}, {Space: "..", Digest: key.Digest}} {
		wantMissing(t, s, bad)
		if _, _, err := s.Resume(bad, size); err == nil {
			t.Errorf("resumed %v", bad)
		}
	}
	if _, err := s.Begin("../x", -1); err == nil {
		t.Error("began a draft outside the store")
	}
}

func TestSecondWriterGetsADraftOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	winner := resume(t, first, key)
	write(t, winner, 0, 4)
	must(t, winner.Note(span.Set{{To: 4}}))

	loser := resume(t, second, key)
	write(t, loser, 0, size)
	must(t, errors.Join(loser.Commit(key.Digest), winner.Close()))
	closeAndWait(second)
	wantFile(t, first, key, content)
	resume(t, first, key, span.Span{To: 4})
}

func TestSameFileCommittedTwice(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "", content)
	put(t, s, "", content)
	wantFile(t, s, key, content)
	closeAndWait(s)
	wantFile(t, s, key, content)
	wantNoDrafts(t, s)
}

func TestOpenNeverMissesAMovingFile(t *testing.T) {
	s := open(t, t.TempDir())
	var readers sync.WaitGroup
	for i := range 16 {
		text := fmt.Sprint("file ", i)
		put(t, s, "", text)
		readers.Go(func() {
			for moving := true; moving; moving = s.syncer.find(keyOf(text)) != nil {
				wantFile(t, s, keyOf(text), text)
			}
		})
	}
	closeAndWait(s)
	readers.Wait()
}

func TestFolderIsMadeAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	s := open(t, dir)
	must(t, os.RemoveAll(dir))
	put(t, s, "", content)
	closeAndWait(s)
	wantFile(t, s, key, content)
	_, err := os.Stat(filepath.Join(dir, "v1", "CACHEDIR.TAG"))
	must(t, err)
}
