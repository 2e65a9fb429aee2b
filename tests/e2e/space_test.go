package e2e_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"aptriever/tests/rig"
)

const (
	cannotWrite = "cannot write to the cache"
	squeezed    = "next to no room"
)

// smallDisk gives a folder that is a file system of its own. It is mounted in the namespace of a process
// that waits for the test's end, and reached through that one's root.
func smallDisk(t *testing.T, size int) string {
	t.Helper()
	rig.NeedRoot(t)
	rig.Need(t, "unshare", "mount")
	dir := t.TempDir()
	holder := exec.Command("unshare", "--mount", "sh", "-ec", `mount -t tmpfs -o size="$0" tmpfs "$1"; echo; exec cat`, fmt.Sprint(size), dir)
	release, err := holder.StdinPipe()
	sure(t, err)
	mounted, err := holder.StdoutPipe()
	sure(t, err)
	sure(t, holder.Start())
	t.Cleanup(func() {
		sure(t, release.Close())
		sure(t, holder.Wait())
	})
	_, err = bufio.NewReader(mounted).ReadByte()
	sure(t, err)
	return fmt.Sprintf("/proc/%d/root%s", holder.Process.Pid, dir)
}

// fill writes until a small disk is full.
func fill(disk string) { _ = os.WriteFile(disk+"/ballast", make([]byte, 20*MB), 0o600) }

func (s *site) expectReportedOnce(trouble string) {
	s.t.Helper()
	s.daemon.Stop()
	if n := strings.Count(s.daemon.Log(), trouble); n != 1 {
		s.t.Errorf("%q was reported %d times", trouble, n)
	}
}

func (s *site) awaitCacheWithin(size int) {
	s.t.Helper()
	rig.Eventually(s.t, fmt.Sprint("the cache is within ", size), func() bool {
		total := 0
		for _, path := range filesUnder(s.daemon.Dir, "/SHA256-") {
			if info, err := os.Stat(path); err == nil && !strings.Contains(path, "/records/") {
				total += int(info.Size())
			}
		}
		return total <= size
	})
}

// syncWithoutRetries has a new machine get everything at the first try.
func (s *site) syncWithoutRetries() {
	s.t.Helper()
	s.apt().Set("Acquire::Retries", "0").Sync(s.repo.Current())
}

func TestAFullDiskFailsNoDownload(t *testing.T) {
	each(t, map[string]bool{"from the start": true, "once the daemon runs": false}, func(t *testing.T, early bool) {
		disk := smallDisk(t, 8*MB)
		if early {
			fill(disk)
		}
		s := start(t, plan{packages: []rig.Package{hello, large}, config: rig.Config{CacheDir: disk + "/cache", StateDir: disk + "/state", Mode: "lan"}})
		fill(disk)
		s.syncWithoutRetries()
		s.syncWithoutRetries()
		s.expectReportedOnce(cannotWrite)
		s.expectReportedOnce(squeezed)
		s.expectReportedOnce("cannot save records")
	})
}

func TestADiskThatFillsDuringADownloadFailsNone(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t, 16*MB)
	packages := append(rig.Packages("small", 12, 200*kB), large)
	s := start(t, plan{packages: packages, config: rig.Config{CacheDir: disk, Mode: "lan"}})
	apt := s.updated().Set("Acquire::Retries", "0")
	fillOnce := sync.OnceFunc(func() { fill(disk) })
	s.behave(rig.On(".deb", func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		next(w, r)
		fillOnce()
	}))
	apt.Download(packages...)
	s.expectReportedOnce(squeezed)
	if n := strings.Count(s.daemon.Log(), cannotWrite); n > 1 {
		t.Errorf("the full disk was reported %d times", n)
	}
}

func TestTheCacheMakesWayForOtherFiles(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t, 10*MB)
	s := start(t, plan{packages: []rig.Package{hello, large}, config: rig.Config{CacheDir: disk, Mode: "lan"}})
	s.sync()
	s.expectCached()
	plant(t, disk+"/ballast", make([]byte, 7*MB))
	rig.Eventually(t, "the large package is evicted", func() bool { return len(s.copies(large)) == 0 })
}

func TestAnInstallCanBeLargerThanTheCache(t *testing.T) {
	t.Parallel()
	s := start(t, plan{packages: append(rig.Packages("p", 20, 300*kB), large), config: rig.Config{CacheMaxBytes: MB}})
	s.syncWithoutRetries()
	s.awaitCacheWithin(MB)
	if got, size := s.seed.Requests(".deb").Bytes(), totalSize(s.repo.Current().Packages...); got > size*3/2 {
		t.Errorf("%d bytes were fetched for %d", got, size)
	}
}

func TestAnInstallCanBeLargerThanTheDisk(t *testing.T) {
	t.Parallel()
	s := start(t, plan{packages: append(rig.Packages("p", 20, 300*kB), large), config: rig.Config{CacheDir: smallDisk(t, 1500*kB), Mode: "lan"}})
	s.syncWithoutRetries()
}

func TestAnEmptyCacheDirKeepsNothing(t *testing.T) {
	t.Parallel()
	s := start(t, plan{packages: []rig.Package{hello, large}})
	s.daemon.Config.CacheDir = ""
	s.restart()
	for range 2 {
		s.syncWithoutRetries()
		s.awaitCacheWithin(0)
	}
}

func TestEvictionTakesTheUnlistedThenTheOldestAndNothingForeign(t *testing.T) {
	t.Parallel()
	packages := rig.Packages("p", 4, 500*kB)
	s := start(t, plan{packages: packages[:3]})
	s.sync()
	s.daemon.Stop()
	oldest, old, recent, unlisted := packages[0], packages[1], packages[2], packages[3]
	expectSuccess(t, s.command("import", filepath.Dir(plant(t, t.TempDir()+"/p_1_all.deb", unlisted.Deb()))), "")
	for p, days := range map[*rig.Package]int{&oldest: 9, &old: 5, &recent: 1} {
		sure(t, os.Chtimes(s.copies(*p)[0], time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	expectForeign := s.plantForeign()

	for i, gone := range []rig.Package{unlisted, oldest, old} {
		s.daemon.Config.CacheMaxBytes = (3-i)*500*kB + 250*kB
		s.daemon.Start()
		s.awaitCacheWithin(s.daemon.Config.CacheMaxBytes)
		s.daemon.Stop()
		if len(s.copies(gone)) > 0 || len(s.copies(recent)) == 0 {
			t.Fatalf("%s was not the next to go", gone.Name)
		}
	}
	expectForeign()
}

func TestAnUnwritableEventsFileCostsOnlyEvents(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.daemon.Config.EventsPath = plant(t, t.TempDir()+"/file", nil) + "/events.jsonl"
	s.restart()
	s.syncWithoutRetries()
	rig.Eventually(t, "it is reported", func() bool { return strings.Contains(s.daemon.Log(), "events are being lost") })
	s.expectCached()
	s.expectReportedOnce("events are being lost")
}

func TestADamagedFileFailsNoDownloadAndIsReportedOnce(t *testing.T) {
	each(t, map[string]string{"scores": "scores.json", "release": "releases/", "table": "tables/"}, func(t *testing.T, name string) {
		s := start(t, plan{})
		apt := s.updated().Set("Acquire::Retries", "0")
		apt.Download(hello)
		s.daemon.Stop()
		path := filesUnder(s.daemon.Dir, name)[0]
		sure(t, os.Truncate(path, 20))
		for range 2 {
			s.restart()
			apt.Download(hello, oddName)
			s.syncWithoutRetries()
		}
		s.expectReportedOnce(filepath.Base(path))
	})
}

func TestARottedFileHealsWhenTheClientTriesAgain(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	apt := s.updated()
	apt.Download(hello)
	s.rot(hello)
	apt.Start("download", hello.Name).Wait()
	apt.Download(hello)
	s.expectReportedOnce("rotted")
}
