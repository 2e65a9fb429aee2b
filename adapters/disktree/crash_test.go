package disktree

import (
	"maps"
	"os"
	"slices"
	"testing"

	"aptriever/domain/replica"
)

var (
	oldSuite = files{"d/s/Release": "old", "d/s/main/Packages": "1", "d/s/gone/index": "2", "d/s/same": "3", "pool/old": "4"}
	newSuite = files{"d/s/Release": "new", "d/s/main/Packages": "5", "d/s/more/index": "6", "d/s/same": "3", "pool/new": "7"}
)

// upgrade gives a writer of oldSuite, and the batch that makes it newSuite.
func upgrade(t *testing.T, swap replica.Name) (string, *Folder, replica.Batch) {
	dir := t.TempDir() + "/replica"
	fill(t, dir, oldSuite)
	f := open(t, dir, Writing)
	return dir, f, replica.Batch{Swap: swap, MoveTo: ".obsolete", Changes: []replica.Change{
		drafted(t, f, replica.Create, "pool/new", "7"),
		bare(replica.Remove, "pool/old"),
		drafted(t, f, replica.Replace, "d/s/main/Packages", "5"),
		drafted(t, f, replica.Create, "d/s/more/index", "6"),
		bare(replica.Remove, "d/s/gone/index"),
		drafted(t, f, replica.Replace, "d/s/Release", "new"),
	}}
}

func withoutFolders(all files) files {
	maps.DeleteFunc(all, func(name, _ string) bool { return name[len(name)-1] == '/' })
	return all
}

func withoutPool(all files) files {
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(name, _ string) bool { return replica.Name(name).Dir() == "pool" })
	return all
}

// testEveryCrash kills a Commit and the Close after it at each of their points in turn.
func testEveryCrash(t *testing.T, swap replica.Name, inOneStep bool) {
	for n, crashed := 0, true; crashed; n++ {
		dir, f, batch := upgrade(t, swap)
		crashed = crashAt(n, f, func() {
			commit(t, f, batch)
			must(t, f.Close())
		})
		left, before := withoutFolders(published(t, dir)), everything(t, dir)
		if left["d/s/Release"] == "new" {
			same(t, "beside the new release", left, newSuite)
		} else if inOneStep {
			same(t, "beside the old release", withoutPool(left), withoutPool(oldSuite))
		}
		same(t, "a reader's receipts", vouched(t, open(t, dir, Reading)), left)
		same(t, "after a reader", everything(t, dir), before)

		want, moved := newSuite, files{"pool/old": "4", "d/s/gone/index": "2"}
		if n == 0 { // before the journal
			want, moved = oldSuite, files{}
		}
		same(t, "the next writer's receipts", vouched(t, open(t, dir, Writing)), want)
		same(t, "the next writer's files", published(t, dir), want)
		same(t, "the obsolete files", everything(t, dir+".obsolete"), moved)
	}
}

func TestEveryCrashOfABatch(t *testing.T) { testEveryCrash(t, "", false) }

func TestRecoverySparesWhatSomebodyWroteAfterTheCrash(t *testing.T) {
	for _, swap := range []replica.Name{"", "d/s"} {
		for _, name := range []string{"pool/new", "pool/old", "d/s/Release", "d/s/gone/index"} {
			dir, f, batch := upgrade(t, swap)
			crashAt(1, f, func() { f.Commit(batch) })
			plant(t, dir, files{name: "somebody's own"})
			receipts := vouched(t, open(t, dir, Writing))
			if got := published(t, dir)[name]; got != "somebody's own" || receipts[name] != "" && receipts[name] != oldSuite[name] {
				t.Errorf("%s holds %q, with a receipt for %q", name, got, receipts[name])
			}
		}
	}
}

func TestRecoveryPublishesNoDraftThatChanged(t *testing.T) {
	dir, f, batch := upgrade(t, "")
	crashAt(1, f, func() { f.Commit(batch) })
	must(t, os.WriteFile(f.draftPath(batch.Changes[0].Draft), []byte("x"), 0o600))
	must(t, os.Remove(f.draftPath(batch.Changes[3].Draft)))
	receipts := vouched(t, open(t, dir, Writing))
	same(t, "the receipts", receipts, published(t, dir))
	if got := slices.Sorted(maps.Keys(receipts)); !slices.Equal(got, []string{"d/s/Release", "d/s/main/Packages", "d/s/same"}) {
		t.Errorf("got %q", got)
	}
}

func TestUnsyncedDraftOutlivesItsProcessButNotTheMachine(t *testing.T) {
	for _, mode := range []Mode{Writing, Visiting} {
		for _, c := range []struct {
			killed, restarted bool
			held              int64
		}{{true, false, 4}, {false, true, 4}, {true, true, 0}} {
			dir := t.TempDir()
			f := open(t, dir, mode)
			if c.restarted {
				f.mark = f.drafts.Join(markPrefix + "earlier.run")
			}
			if interrupt(t, f); c.killed {
				must(t, f.release())
			}
			must(t, f.Close())
			wantHeld(t, open(t, dir, mode), 10, c.held)
		}
	}
}
