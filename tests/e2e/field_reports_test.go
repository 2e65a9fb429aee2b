package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// What broke for people who run other package caches. The reports about flat
// repositories, components and compression are rows of
// TestEveryLayoutIsCheckedAndCached.

func TestARepublishedPackageIsFetchedAnew(t *testing.T) {
	first := rig.Package{Name: "app", File: "app_latest.deb", Size: 10 * kB}
	sameVersion, newVersion := first, first
	sameVersion.Seed, newVersion.Version = 1, "2.0"
	each(t, map[string]rig.Package{"same version": sameVersion, "new version": newVersion}, func(t *testing.T, second rig.Package) {
		for _, w := range []way{byName, byProxy} {
			s := start(t, plan{way: w, packages: []rig.Package{first}})
			apt := s.apt()
			apt.Sync(s.repo.Current())
			apt.Sync(s.repo.Publish(second))
		}
	})
}

func TestOriginsWithTheSamePathsDoNotMix(t *testing.T) {
	t.Parallel()
	namesake := hello
	namesake.Seed = 1
	one := start(t, plan{way: byProxy, packages: []rig.Package{hello}})
	other := upstream(t, plan{way: byProxy, packages: []rig.Package{namesake}})
	other.daemon = one.daemon
	for _, s := range []*site{one, other, one} {
		s.sync()
	}
}

func TestAnOriginRepublishesInTheMiddleOfAnUpdate(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byProxy})
	old := s.repo.Current()
	newest := s.repo.Publish(hello2)
	s.seed.Freeze(old)
	s.behave(rig.On("Packages", func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		s.seed.Freeze(nil)
		next(w, r)
	}))

	// The old index is gone, so this update may fail, but not on wrong bytes.
	apt := s.apt().Set("Acquire::Retries", "0")
	if got := apt.Start("update").Wait(); strings.Contains(got.Output, "Hashes of expected file") {
		t.Errorf("apt got an index that its release does not list:\n%s", got.Output)
	}
	apt.Sync(newest)
}

func TestALoginPageLeavesNoTrace(t *testing.T) {
	each(t, map[string]plan{
		"mirror set":  {mirrors: mirrors(rig.Honest, rig.Honest)},
		"sole origin": {way: byProxy},
	}, func(t *testing.T, p plan) {
		s := start(t, p)
		apt := s.updated()
		apt.Download(hello)

		s.behave(rig.LoginPage)
		apt.Start("update").Wait() // It may fail, or get the stored release.
		expectFailure(t, apt.Set("Acquire::Retries", "0").Start("download", oddName.Name).Wait())

		s.behave(rig.On(hello.Name, unavailable))
		s.sync()
	})
}

func TestACrowdCostsEachPackageOnce(t *testing.T) {
	t.Parallel()
	packages := rig.Packages("lib", 8, 100*kB)
	s := start(t, plan{packages: packages, mirrors: mirrors(rig.Throttle(MB))})
	s.syncTogether(25)
	for _, p := range packages {
		if asked := s.seed.Requests(p.Name); asked.Bytes() >= 2*totalSize(p) {
			t.Errorf("%s crossed the link more than once: %v", p.Name, asked)
		}
	}
}

func TestAnOriginClosesConnectionsDuringALongInstall(t *testing.T) {
	t.Parallel()
	s := start(t, plan{
		way:      byProxy,
		packages: rig.Packages("lib", 40, 30*kB),
		mirrors:  mirrors(rig.On(".deb", rig.All(rig.Every(5, rig.Cut(10*kB)), rig.Every(7, rig.CloseEach)))),
	})
	s.apt().Set("Acquire::Retries", "0").Sync(s.repo.Current())
}

func TestHitsAndMissesShareOneConnection(t *testing.T) {
	each(t, map[string]bool{"with redirects": true, "without": false}, func(t *testing.T, redirects bool) {
		packages := rig.Packages("lib", 24, 0)
		var cached []rig.Package
		for i := range packages {
			packages[i].Size = []int{0, 400 * kB, 3 * kB}[i%3]
			if i%2 == 0 {
				cached = append(cached, packages[i])
			}
		}
		apt := start(t, plan{packages: packages, config: rig.Config{Redirects: &redirects}}).updated()
		apt.Download(cached...)
		apt.Download(packages...)
	})
}

func TestAptResumesADownload(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	apt := s.updated()
	apt.Download(hello)
	apt.Resume(hello, s.get(hello).Header.Get("Last-Modified"))
	s.daemon.AwaitEvent(rig.Event{Kind: "request", Status: http.StatusPartialContent, Bytes: totalSize(hello) / 2})
}

func TestOneHTTPSSourceAmongHTTPOnes(t *testing.T) {
	t.Parallel()
	distribution := upstream(t, plan{packages: []rig.Package{hello}})
	vendor := start(t, plan{way: byConnect, packages: []rig.Package{oddName}, mirrors: private})
	apt := rig.NewApt(t, distribution.repo.Sources(distribution.seed.URL()), vendor.repo.Sources(withPassword(vendor.root())))
	apt.Proxy(vendor.daemon.URL).Update()
	apt.Download(hello, oddName)
}

func TestAKeyAndAChangelogPassThroughTheProxy(t *testing.T) {
	t.Parallel()
	const changelog = "hello (1.0) stable; urgency=low\n"
	s := start(t, plan{way: byProxy})
	s.seed.Put("/key.asc", s.repo.Key.Armoured())
	s.seed.Put("/changelogs/main/h/hello/hello_1.0", []byte(changelog))

	s.wget(s.seed.Origin()+"/key.asc", s.repo.Key.Armoured())
	apt := s.updated().Set("Acquire::Changelogs::URI::Origin::Rig", s.seed.Origin()+"/changelogs/@CHANGEPATH@")
	expectSuccess(t, apt.Start("changelog", hello.Name).Wait(), changelog)
}

func TestALargeColdFileFlowsBeforeAptTimesOut(t *testing.T) {
	t.Parallel()
	// The file takes six seconds; apt waits for four, once.
	s := start(t, plan{way: byProxy, packages: []rig.Package{large}, mirrors: mirrors(rig.Throttle(large.Size / 6))})
	s.updated().Set("Acquire::http::Timeout", "4").Set("Acquire::Retries", "0").Download(large)
}
