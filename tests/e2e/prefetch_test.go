package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"aptriever/tests/rig"
)

// lull is ample for a prefetch to show on loopback. A busy machine can only
// make it too short to find a fault, never fail a test.
const lull = 300 * time.Millisecond

var (
	noPrefetch = rig.Config{Prefetch: new(false)}

	baseSystem = []rig.Package{
		{Name: "base-files", Size: 10 * kB, Fields: "Priority: required\n"},
		{Name: "bash", Size: 10 * kB, Fields: "Priority: required\nPre-Depends: libc6 (>= 1.0)\n"},
		{Name: "dpkg", Size: 10 * kB, Fields: "Priority: required\nDepends: libz\n"},
		{Name: "libc6", Size: 10 * kB},
		{Name: "zlib1g", Size: 10 * kB, Fields: "Provides: libz\n"},
	}
)

// awaitPrefetch waits until files have been fetched for no client.
func (s *site) awaitPrefetch(paths ...string) {
	s.t.Helper()
	for _, path := range paths {
		s.daemon.AwaitEvent(rig.Event{Kind: "fill", Path: path, Outcome: "ok", Prefetch: true})
	}
}

// expectUnasked checks that the seed is not asked for any path that contains a text.
func (s *site) expectUnasked(containing string) {
	s.t.Helper()
	time.Sleep(lull)
	expectNone(s.t, "no client asked for this", s.seed.Requests(containing))
}

// startSiblings has a client update from two suites. Then it begins again, and asks for only the first.
func startSiblings(t *testing.T, config rig.Config) *site {
	s := &site{t: t, repo: rig.NewRepo(t, rig.Layout{}, hello)}
	updates := rig.NewRepo(t, rig.Layout{Suite: "updates"})
	updates.Key = s.repo.Key
	updates.Publish(hello2)
	s.serve(rig.Suites{s.repo, updates}, plan{})
	s.startDaemon(config, s.archive())

	rig.NewApt(t, s.repo.Sources(s.root()), updates.Sources(s.root())).Update()
	s.restart()
	s.seed.Forget()
	s.getRelease().Expect(http.StatusOK, s.release(s.repo.Current()))
	return s
}

func TestAnUpdatesFirstRequestElectsItsSiblingSuites(t *testing.T) {
	t.Parallel()
	s := startSiblings(t, rig.Config{})
	rig.Eventually(t, "the sibling is asked for", func() bool { return len(s.seed.Requests("updates/InRelease")) > 0 })
}

// startRenewed has a client take hello. Then it asks for only the next release.
func startRenewed(t *testing.T, config rig.Config) *site {
	s := start(t, plan{config: config, layout: rig.Layout{Compressions: []rig.Compression{rig.Gzip, rig.Zstd}}})
	s.getRelease()
	s.getInSuite(packagesGz)
	s.get(hello).Expect(http.StatusOK, hello.Deb())
	s.seed.Forget()
	s.awaitRelease(s.repo.Publish(hello2, rig.Package{Name: oddName.Name, Version: "3.0"}))
	return s
}

func TestANewReleaseBringsTheIndexesThatClientsTook(t *testing.T) {
	t.Parallel()
	s := startRenewed(t, rig.Config{})
	s.awaitPrefetch(packagesGz)
	s.expectUnasked(".zst")

	s.behave(unavailable)
	s.getInSuite(packagesGz).Expect(http.StatusOK, s.repo.Current().File(s.repo.InSuite(packagesGz)))
	s.daemon.AwaitEvent(rig.Event{Kind: "request", Path: packagesGz, Prefetched: true})
}

func TestALANKeepsWarmWhatClientsTook(t *testing.T) {
	t.Parallel()
	s := startRenewed(t, rig.Config{Mode: "lan"})
	s.awaitPrefetch(s.repo.Path(hello2))
	s.expectUnasked(oddName.Name)

	s.withholdPackages()
	s.updated().Download(hello2)
}

func TestALaptopKeepsNothingWarm(t *testing.T) {
	t.Parallel()
	s := startRenewed(t, rig.Config{})
	s.awaitPrefetch(packagesGz)
	s.expectUnasked("/pool/")
}

func TestALANKeepsApksWarm(t *testing.T) {
	t.Parallel()
	s := startAlpine(t, plan{config: rig.Config{Mode: "lan"}})
	s.add(node.Name)
	s.awaitIndex(s.repo.Publish(node2))
	s.awaitPrefetch(node2.Path())
	s.expectCached()
}

// startBootstrap asks as debootstrap does, up to its first package.
func startBootstrap(t *testing.T, p plan, first rig.Package) *site {
	p.packages = append(slices.Clone(baseSystem), hello)
	s := start(t, p)
	for _, path := range []string{s.repo.InSuite("InRelease"), s.repo.InSuite(packagesGz), s.repo.Path(first)} {
		s.wget(s.root()+"/"+path, s.repo.Current().File(path))
	}
	return s
}

// finishBootstrap checks that the rest of the base system comes unasked, and then takes it.
func (s *site) finishBootstrap() {
	s.t.Helper()
	for _, p := range baseSystem[1:] {
		s.awaitPrefetch(s.repo.Path(p))
	}
	s.withholdPackages()
	for _, p := range baseSystem[1:] {
		s.wget(s.url(p), p.Deb())
	}
}

func TestABootstrapsFirstPackageBringsTheRest(t *testing.T) {
	each(t, map[string]way{"name": byName, "proxy": byProxy}, func(t *testing.T, w way) {
		s := startBootstrap(t, plan{way: w}, baseSystem[0])
		s.finishBootstrap()
		s.expectUnasked(hello.Name)
	})
}

func TestOneOptionalPackageIsNoBootstrap(t *testing.T) {
	t.Parallel()
	startBootstrap(t, plan{}, hello).expectUnasked("/pool/main/b")
}

func TestOneRequiredPackageForAptIsNoBootstrap(t *testing.T) {
	t.Parallel()
	s := start(t, plan{packages: baseSystem})
	s.updated().Download(baseSystem[0])
	s.expectUnasked("bash")
}

func TestStatsShowHowMuchPrefetchWasUsed(t *testing.T) {
	t.Parallel()
	s := startBootstrap(t, plan{}, baseSystem[0])
	s.finishBootstrap()
	s.daemon.Stop()
	config, err := toml.Marshal(s.daemon.Config)
	if err != nil {
		t.Fatal(err)
	}
	expectSuccess(t, rig.Run(t, rig.Binary(t), "stats", "--config", rig.TempFile(t, "aptriever.toml", config)), "4 of 4 files used")
}

// application describes a package and its libraries, which all need musl.
func application(name string, libraries, size int) []rig.Apk {
	packages := []rig.Apk{{Name: name, Size: size}}
	for i := range libraries {
		soname := fmt.Sprintf("so:lib%s%d.so.1", name, i)
		packages[0].Depends = append(packages[0].Depends, soname)
		packages = append(packages, rig.Apk{Name: fmt.Sprint("lib", name, i), Size: size, Depends: libcxx.Depends, Provides: []string{soname + "=1"}})
	}
	return packages
}

func TestApksFirstPackagesBringTheRest(t *testing.T) {
	t.Parallel()
	wanted := application("git", 6, 10*kB)
	s := startAlpine(t, plan{}, slices.Concat(wanted, application("vim", 3, kB), application("zsh", 3, kB), []rig.Apk{musl})...)
	client := s.add(wanted[1].Name)
	for _, p := range slices.Concat(wanted[2:], wanted[:1]) {
		s.awaitPrefetch(p.Path())
	}
	s.expectUnasked("vim")

	s.behave(unavailable)
	if err := client.Add("git"); err != nil {
		t.Error(err)
	}
}

func TestWrongGuessesStayBounded(t *testing.T) {
	t.Parallel()
	unwanted := application("office", 12, 2*MB)
	s := startAlpine(t, plan{}, append(unwanted, musl)...)
	s.add(unwanted[1].Name)
	s.awaitPrefetch(unwanted[2].Path())
	time.Sleep(lull)
	if wasted := s.seed.Requests("office").Bytes() - len(unwanted[1].Bytes()); wasted > 16<<20 {
		t.Errorf("%d bytes were fetched in vain", wasted)
	}
}

func TestPrefetchCanBeTurnedOff(t *testing.T) {
	each(t, map[string]func(*testing.T){
		"siblings": func(t *testing.T) { startSiblings(t, noPrefetch).expectUnasked("updates") },
		"indexes and keeping warm": func(t *testing.T) {
			startRenewed(t, rig.Config{Mode: "lan", Prefetch: noPrefetch.Prefetch}).expectUnasked("/main/")
		},
		"debootstrap": func(t *testing.T) { startBootstrap(t, plan{config: noPrefetch}, baseSystem[0]).expectUnasked("bash") },
		"apk": func(t *testing.T) {
			s := startAlpine(t, plan{config: noPrefetch})
			s.add(libcxx.Name)
			s.expectUnasked(node.Name)
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestNothingIsFetchedWithNoClientAtWork(t *testing.T) {
	t.Parallel()
	s := start(t, plan{config: rig.Config{Mode: "lan"}})
	s.sync()
	s.daemon.Stop()
	s.repo.Publish(hello2)
	s.seed.Forget()
	s.daemon.Start()
	s.expectUnasked("")
}
