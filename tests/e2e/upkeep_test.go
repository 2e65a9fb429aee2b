package e2e_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"aptriever/tests/rig"
)

func sure(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plant(t *testing.T, path string, data []byte) string {
	t.Helper()
	sure(t, os.MkdirAll(filepath.Dir(path), 0o700))
	sure(t, os.WriteFile(path, data, 0o600))
	return path
}

func (s *site) configFile() string {
	text, err := toml.Marshal(s.daemon.Config)
	sure(s.t, err)
	return rig.TempFile(s.t, "aptriever.toml", text)
}

// command runs one of aptriever's commands with the daemon's configuration.
func (s *site) command(name string, args ...string) rig.Result {
	s.t.Helper()
	return rig.Run(s.t, rig.Binary(s.t), append([]string{name, "--config", s.configFile()}, args...)...)
}

// filesUnder gives the files whose paths contain a text.
func filesUnder(dir, containing string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(strings.TrimPrefix(path, dir), containing) {
			paths = append(paths, path)
		}
		return nil // a running daemon moves files
	})
	return paths
}

// copies gives the cache's files for a package.
func (s *site) copies(p rig.Package) []string {
	return filesUnder(s.daemon.Config.CacheDir, rig.SHA256.Of(p.Deb()))
}

// rot changes a byte of a package's file, while the daemon is stopped.
func (s *site) rot(p rig.Package) {
	s.daemon.Stop()
	rotten := p.Deb()
	rotten[len(rotten)/2] ^= 1
	plant(s.t, s.copies(p)[0], rotten)
	s.daemon.Start()
}

// plantForeign puts somebody else's file in each of the cache's folders, and gives a check that they are still there.
func (s *site) plantForeign() (check func()) {
	planted := map[string]bool{plant(s.t, s.daemon.Config.CacheDir+"/notes.txt", []byte("mine")): true}
	for _, path := range filesUnder(s.daemon.Config.CacheDir, "") {
		planted[plant(s.t, filepath.Dir(path)+"/notes.txt", []byte("mine"))] = true
	}
	return func() {
		for path := range planted {
			if _, err := os.Stat(path); err != nil {
				s.t.Errorf("a foreign file is gone: %v", err)
			}
		}
	}
}

func expectExit(t *testing.T, got rig.Result, exit int, output string) {
	t.Helper()
	if got.Exit != exit || !strings.Contains(got.Output, output) {
		t.Errorf("exit %d, want %d and %q in the output:\n%s", got.Exit, exit, output, got.Output)
	}
}

// The files have only just been fetched, so clean has to wait until the daemon lets go of them.
func TestCleanBesideADaemonRemovesAllThatIsOursAndNothingElse(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	s.seed.Put(rig.Root+"/README", []byte("unlisted"))
	rig.Get(t, s.root()+"/README").Expect(http.StatusOK, []byte("unlisted"))
	cache := s.daemon.Config.CacheDir
	rig.Eventually(t, "there are notes", func() bool { return len(filesUnder(cache, "tables/"))*len(filesUnder(cache, "receipts/")) > 0 })
	expectForeign := s.plantForeign()

	expectSuccess(t, s.command("clean"), "Removed")
	expectForeign()
	for _, path := range filesUnder(cache, "") {
		if name := filepath.Base(path); name != "notes.txt" && name != "CACHEDIR.TAG" {
			t.Errorf("%s is still there", path)
		}
	}
	s.sync()
}

func TestPurgeTakesAURLAsAClientSpellsIt(t *testing.T) {
	each(t, ways, func(t *testing.T, w way) {
		if w.tunnelled() {
			return // nothing is cached
		}
		s := start(t, plan{way: w})
		s.sync()
		s.restart()
		expectSuccess(t, s.command("purge", s.url(oddName)), "Removed 1 file")
		expectExit(t, s.command("purge", s.url(oddName)), 2, "nothing is kept")
		if len(s.copies(oddName)) > 0 || len(s.copies(hello)) == 0 {
			t.Error("the wrong file went")
		}
	})
}

func TestPurgeDropsEachKindOfEntry(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	s.getInSuite(packagesGz)
	s.seed.Put(rig.Root+"/README", []byte("unlisted"))
	rig.Get(t, s.root()+"/README")
	s.restart()
	for _, path := range []string{s.repo.Path(hello), "README", s.repo.InSuite(packagesGz), s.repo.InSuite("InRelease")} {
		expectSuccess(t, s.command("purge", archive, path), "")
		expectExit(t, s.command("purge", archive, path), 2, "nothing is kept")
	}
	expectExit(t, s.command("purge", "absent", "README"), 2, "nothing is kept")
	expectExit(t, s.command("purge", archive, "../../etc/passwd"), 2, "out of its root")
	s.sync()
}

func TestAPurgedReleaseMakesWayForAnOlderOne(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Honest, unavailable)})
	older := s.repo.Current()
	newer := s.repo.Publish(hello2)
	s.getRelease().Expect(http.StatusOK, s.release(newer))
	s.restart()
	s.seed.Freeze(older)
	s.getRelease().Expect(http.StatusOK, s.release(newer))

	expectSuccess(t, s.command("purge", archive, s.repo.InSuite("InRelease")), "Forgot the release")
	s.getRelease().Expect(http.StatusOK, s.release(older))
}

func TestVerifyDropsOnlyWhatHasRotted(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	s.rot(hello)
	var report struct{ Removed struct{ Files int } }
	sure(t, json.Unmarshal([]byte(s.command("verify", "--json").Output), &report))
	if report.Removed.Files != 1 || len(s.copies(hello)) > 0 || len(s.copies(oddName)) == 0 {
		t.Errorf("got %+v", report)
	}
	expectSuccess(t, s.command("verify"), "none wrong")
}

func TestARunningDaemonServesWhatIsImported(t *testing.T) {
	t.Parallel()
	s, dir := start(t, plan{}), t.TempDir()
	plant(t, dir+"/hello_1.0_amd64.deb", hello.Deb())
	plant(t, dir+"/partial/large_1.0_amd64.deb", large.Deb()[:kB])
	plant(t, dir+"/debrep/pool/main/h/hello_1.0_amd64.deb", hello.Deb())
	plant(t, dir+"/debrep/pool/main/l/libc++1_1.0_amd64.deb", oddName.Deb())
	plant(t, dir+"/debrep/pool/main/l/libc++1_1.0.orig.tar.gz.head", []byte("HTTP/1.1 200 OK\r\n"))
	sure(t, os.Symlink(plant(t, t.TempDir()+"/secret", []byte("secret")), dir+"/link_1.0_amd64.deb"))

	expectSuccess(t, s.command("import", dir), "Imported 2 files")
	s.expectCached()
	expectSuccess(t, s.command("import", dir), "had 3 files")
}

func TestImportStopsAtTheLimit(t *testing.T) {
	t.Parallel()
	s := start(t, plan{config: rig.Config{CacheMaxBytes: MB}})
	dir := filepath.Dir(plant(t, t.TempDir()+"/large_1.0_amd64.deb", large.Deb()))
	expectExit(t, s.command("import", dir), 2, "no room")
}

func TestRootLeavesOnlyFilesOfTheFoldersOwner(t *testing.T) {
	t.Parallel()
	rig.NeedRoot(t)
	const service = 65534
	s, dir := start(t, plan{}), filepath.Dir(rig.TempFile(t, "empty", nil))
	s.daemon.Config.CacheDir, s.daemon.Config.StateDir = dir+"/cache", dir+"/state"
	s.daemon.Config.Archives = map[string]rig.Archive{archive: {Mirrors: []string{s.seed.URL()}}}
	expectSuccess(t, rig.Run(t, "install", "-d", "-o", fmt.Sprint(service), dir, dir+"/cache", dir+"/state"), "")
	onlyRoots := filepath.Dir(plant(t, t.TempDir()+"/hello_1.0_amd64.deb", hello.Deb()))

	expectSuccess(t, s.command("import", onlyRoots), "Imported 1 file")
	expectSuccess(t, s.command("mirrors"), "")
	if found := rig.Run(t, "find", dir+"/cache", dir+"/state", "-not", "-uid", fmt.Sprint(service)); found.Output != "" {
		t.Errorf("these are not the service's:\n%s", found.Output)
	}
}

func TestMirrorsRanksWithoutADaemon(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(behind, rig.Honest)})
	expectSuccess(t, s.command("mirrors"), "No mirror has been measured")
	s.sync()
	s.daemon.Stop()
	for _, m := range s.mirrors {
		expectSuccess(t, s.command("mirrors"), m.URL())
		expectSuccess(t, s.command("mirrors", archive, "--json"), `"mirror": "`+m.URL())
	}
	expectExit(t, s.command("mirrors", "absent"), 2, "absent")
}

func TestMistakesAreExplained(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	expectExit(t, s.command("serve"), 1, s.daemon.Host+" is in use")
	expectExit(t, s.command("verfy"), 2, `unknown command "verfy", did you mean "verify"?`)
	expectExit(t, s.command("import"), 2, "aptriever import --help")
}
