package disktree

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
	"aptriever/tests/rig"
)

func withoutRenameat2(t *testing.T) {
	renameat2 = func(int, string, int, string, uint) error { return unix.EINVAL }
	t.Cleanup(func() { renameat2 = unix.Renameat2 })
}

func TestEveryCrashOfASwap(t *testing.T) { testEveryCrash(t, "d/s", true) }

func TestEveryCrashWhereThereIsNoExchange(t *testing.T) {
	withoutRenameat2(t)
	testEveryCrash(t, "d/s", false)
}

func TestWithoutExchangeAFailureHoldsBackWhatFollows(t *testing.T) {
	withoutRenameat2(t)
	dir, f, batch := upgrade(t, "d/s")
	plant(t, dir, files{"d/s/more/index": "foreign"})
	wantError(t, f.Commit(batch)["d/s/Release"], "d/s/more/index", "did not write")
	if got := published(t, dir); got["d/s/Release"] != "old" || got["d/s/more/index"] != "foreign" {
		t.Errorf("got %q", got)
	}
}

func TestSwapIsWholeOrNothing(t *testing.T) {
	for _, foreign := range []files{{"d/s/more/index": "foreign"}, {"pool/new": "foreign"}, {"d/s/more": "-> main"}} {
		dir, f, batch := upgrade(t, "d/s")
		plant(t, dir, foreign)
		before := published(t, dir)
		if failures := f.Commit(batch); len(failures) != len(batch.Changes) {
			t.Errorf("with %q, the failures are %v", foreign, failures)
		}
		must(t, f.Close())
		same(t, "the receipts", vouched(t, open(t, dir, Writing)), oldSuite)
		same(t, "the files", published(t, dir), before)
	}
}

func TestSwapKeepsWhatOthersPutInTheFolder(t *testing.T) {
	dir, f, batch := upgrade(t, "d/s")
	foreign := files{"d/s/notes/mine": "foreign", "d/s/link": "-> /nowhere", "d/s/empty/": "", "d/s/up": "-> ../.."}
	plant(t, dir, foreign)
	must(t, os.Chmod(dir+"/d/s/notes", 0o710))
	commit(t, f, batch)
	must(t, f.Close())
	maps.Copy(foreign, newSuite)
	same(t, "the files", published(t, dir), foreign)
	if info, err := os.Stat(dir + "/d/s/notes"); err != nil || info.Mode().Perm() != 0o710 {
		t.Errorf("the folder is %v, %v", info, err)
	}
}

func smallDisk(t *testing.T) string {
	rig.NeedRoot(t)
	dir := t.TempDir()
	must(t, unix.Mount("tmpfs", dir, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return dir
}

func TestFullDisk(t *testing.T) {
	disk := smallDisk(t)
	dir := disk + "/replica"
	fill(t, dir, files{"a": "1"})
	f := open(t, dir, Writing)
	if _, _, err := f.Draft(sum("large"), 2<<20); !errors.Is(err, unix.ENOSPC) {
		t.Errorf("a draft larger than the disk gave %v", err)
	}
	commit(t, f, batchOf(drafted(t, f, replica.Create, "b", "2")))
	late := batchOf(drafted(t, f, replica.Replace, "a", "3"))

	wantError(t, os.WriteFile(disk+"/filler", make([]byte, 2<<20), 0o600), "no space")
	if err := f.Commit(late)["a"]; !errors.Is(err, unix.ENOSPC) {
		t.Errorf("a commit on a full disk gave %v", err)
	}
	must(t, f.Close())
	f = open(t, dir, Writing)
	same(t, "the receipts", vouched(t, f), files{"a": "1", "b": "2"})
	same(t, "the files", published(t, dir), files{"a": "1", "b": "2"})

	must(t, os.Remove(disk+"/filler"))
	commit(t, f, late)
	same(t, "with room again", published(t, dir), files{"a": "3", "b": "2"})
}

func TestFreeCountsTheRoomOfDrafts(t *testing.T) {
	dir := smallDisk(t) + "/new/replica"
	if free, err := open(t, dir, Reading).Free(); free != 1<<20 || err != nil {
		t.Errorf("an empty disk has %d bytes free, %v", free, err)
	}
	f := open(t, dir, Writing)
	before, _ := f.Free()
	drafted(t, f, replica.Create, "large", strings.Repeat("x", 500_000))
	if after, err := f.Free(); after != before || err != nil {
		t.Errorf("%d bytes were free, and now %d, %v", before, after, err)
	}
}

func TestObsoleteFileLeavesAMountedReplica(t *testing.T) {
	dir := smallDisk(t)
	fill(t, dir, files{"a/b": "1"})
	plant(t, dir+".obsolete", files{"a/b": "earlier"})
	commit(t, open(t, dir, Writing), replica.Batch{MoveTo: ".obsolete", Changes: []replica.Change{bare(replica.Remove, "a/b")}})
	same(t, "the replica", published(t, dir), files{})
	same(t, "beside it", everything(t, dir+".obsolete"), files{"a/b": "earlier", "a/b.~1~": "1"})
}
