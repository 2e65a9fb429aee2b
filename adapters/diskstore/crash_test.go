package diskstore

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/adapters/internal/draftfile"
	"aptriever/domain/span"
)

// inStoppedTime runs a test in which the syncer waits until the test sleeps.
func inStoppedTime(t *testing.T, test func(t *testing.T, dir string, s *Store)) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		s := open(t, dir)
		synctest.Wait()
		test(t, dir, s)
	})
}

// afterCrash opens what a process that died now would leave.
func afterCrash(t *testing.T, dir string) *Store {
	t.Helper()
	left := t.TempDir()
	must(t, os.CopyFS(left, os.DirFS(dir)))
	return open(t, left)
}

func TestUnsyncedFileComesBackAsAWholeDraft(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, dir string, s *Store) {
		put(t, s, "", content)
		next := afterCrash(t, dir)
		wantMissing(t, next, key)
		must(t, resume(t, next, key, span.Span{To: size}).Commit(key.Digest))
		wantFile(t, next, key, content)

		time.Sleep(syncDelay)
		synctest.Wait()
		wantFile(t, afterCrash(t, dir), key, content)
	})
}

func TestOnlyNotedBytesSurviveACrash(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, dir string, s *Store) {
		d := resume(t, s, key)
		write(t, d, 5, size)
		resume(t, afterCrash(t, dir), key)
		must(t, d.Note(span.Set{{From: 5, To: 9}}))
		resume(t, afterCrash(t, dir), key, span.Span{From: 5, To: 9})
	})
}

func TestTornTrailerClaimsNothing(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, _ string, s *Store) {
		d := resume(t, s, key)
		must(t, errors.Join(d.Note(span.Set{{To: 9}}), d.Close()))
		must(t, os.Truncate(s.layout.resumable(key), size+20))
		resume(t, s, key)
	})
}

func TestNewDraftIsNotTakenForAVanishedFile(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, dir string, s *Store) {
		put(t, s, "", content)
		must(t, os.RemoveAll(filepath.Join(dir, "v1")))
		write(t, resume(t, s, key), 0, 3)
		wantMissing(t, s, key)
		closeAndWait(s)
		wantMissing(t, s, key)
	})
}

func TestUseIsMarkedHourly(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, _ string, s *Store) {
		put(t, s, "", content)
		closeAndWait(s)
		for age, want := range map[time.Duration]time.Duration{time.Minute: time.Minute, 2 * time.Hour: 0} {
			must(t, os.Chtimes(s.layout.blob(key), time.Time{}, time.Now().Add(-age)))
			wantFile(t, s, key, content)
			info, err := os.Stat(s.layout.blob(key))
			must(t, err)
			if got := time.Since(info.ModTime()); got != want {
				t.Errorf("a file last used %v ago is now %v old", age, got)
			}
		}
	})
}

func TestStartRemovesOnlyItsOwnLeftovers(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, dir string, running *Store) {
		resume(t, running, key)
		l, old := running.layout, draftfile.Life+time.Hour
		files := []struct {
			path string
			age  time.Duration
			kept bool
		}{
			{l.temporary(""), 0, false},
			{l.temporary("beef"), 0, false},
			{l.resumable(keyOf("old")), old, false},
			{l.resumable(keyOf("recent")), time.Hour, true},
			{l.drafts("") + "/tmp-thesis.txt", old, true},
			{l.resumable(key), old, true},
		}
		for _, f := range files {
			must(t, errors.Join(os.MkdirAll(filepath.Dir(f.path), 0o700), os.WriteFile(f.path, nil, 0o600)))
			must(t, os.Chtimes(f.path, time.Time{}, time.Now().Add(-f.age)))
		}
		open(t, dir)
		synctest.Wait()
		for _, f := range files {
			if _, err := os.Stat(f.path); (err == nil) != f.kept {
				t.Errorf("%s: kept should be %v, but: %v", f.path, f.kept, err)
			}
		}
	})
}

func TestCloseSyncs(t *testing.T) {
	inStoppedTime(t, func(t *testing.T, dir string, s *Store) {
		put(t, s, "", content)
		s.Close()
		wantFile(t, afterCrash(t, dir), key, content)
	})
}
