package e2e_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// No daemon takes part here. These are habits of apt that the design leans on:
// if one fails with a new apt, the design has to be looked at again.

func TestAptShowsItsWholeListOnlyIfRedirected(t *testing.T) {
	const listed, window = 30, 10
	type answer struct {
		behaviour       rig.Behaviour
		atLeast, atMost int
	}
	each(t, map[string]answer{
		"redirected":     {rig.Redirect, listed, listed},
		"not redirected": {rig.Honest, 1, window},
	}, func(t *testing.T, a answer) {
		packages := rig.Packages("lib", listed, kB)
		s := upstream(t, plan{packages: packages})
		apt := s.directApt().Set("Debug::Acquire::http", "true")
		apt.Update()
		s.behave(a.behaviour)

		got := apt.Start(append([]string{"download"}, rig.Names(packages)...)...).Wait()
		expectSuccess(t, got, " 200 OK")
		beforeFirstBody, _, _ := strings.Cut(got.Output, " 200 OK")
		shown := strings.Count(beforeFirstBody, ".deb HTTP/1.1")
		if shown < a.atLeast || shown > a.atMost {
			t.Errorf("apt showed %d of %d requests before it read a body", shown, listed)
		}
	})
}

func TestAptRetriesOnlySomeFailures(t *testing.T) {
	type failure struct {
		once    rig.Behaviour
		retried bool
	}
	each(t, map[string]failure{
		"503 with a body":    {unavailable, true},
		"429 with a body":    {rig.Status(http.StatusTooManyRequests), true},
		"503 without a body": {rig.Empty(http.StatusServiceUnavailable), false},
		"a cut body":         {rig.Cut(kB), true},
		"a whole wrong body": {rig.Corrupt, false},
	}, func(t *testing.T, f failure) {
		s := upstream(t, plan{mirrors: mirrors(rig.On(".deb", rig.First(1, f.once)))})
		apt := s.directApt()
		apt.Update()
		if got := apt.Start("download", hello.Name).Wait(); (got.Exit == 0) != f.retried {
			t.Errorf("apt exited with %d after: %v", got.Exit, s.seed.Requests(".deb"))
		}
	})
}

func TestAptResumesWithIfRangeAndRestartsOnA200(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{
		packages: []rig.Package{hello},
		mirrors:  mirrors(rig.On(".deb", rig.All(rig.First(1, rig.All(rig.Cut(kB), rig.Corrupt)), rig.IgnoreRanges))),
	})
	s.directApt().Sync(s.repo.Current())
	asked := s.seed.Requests(".deb")
	if retry := asked[len(asked)-1].Header; retry.Get("Range") != "bytes=1000-" || retry.Get("If-Range") == "" {
		t.Errorf("apt retried with %v", retry)
	}
}

func TestAptFallsBackToReleaseOnlyOnA404(t *testing.T) {
	each(t, map[string]int{"404": http.StatusNotFound, "403": http.StatusForbidden, "502": http.StatusBadGateway},
		func(t *testing.T, status int) {
			s := upstream(t, plan{mirrors: mirrors(rig.On("InRelease", rig.Status(status)))})
			if got := s.directApt().Start("update").Wait(); (got.Exit == 0) != (status == http.StatusNotFound) {
				t.Errorf("apt exited with %d:\n%s", got.Exit, got.Output)
			}
		})
}

func TestAptTakesAnOlderReleaseForNoChange(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	old := s.release(s.repo.Current())
	newest := s.repo.Publish(hello2)
	apt := s.directApt()
	apt.Update()
	s.seed.Freeze(newest.With(s.repo.InSuite("InRelease"), old))
	apt.Sync(newest)
}

func TestAptSpellsNamesItsOwnWay(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{layout: rig.Layout{ByHash: true, Hashes: []rig.Hash{rig.SHA256, rig.SHA512}}})
	s.directApt().Sync(s.repo.Current())
	asked := s.seed.Requests("")
	for _, spelling := range []string{"/by-hash/SHA512/", "libc%2b%2b1", "1.0%7erc1"} {
		if !slices.ContainsFunc(asked, func(r rig.Request) bool { return strings.Contains(r.Target, spelling) }) {
			t.Errorf("no request has %s: %v", spelling, asked)
		}
	}
	if got := "Cache-Control: " + asked[0].Header.Get("Cache-Control"); got != revalidate {
		t.Errorf("apt asked for the release with %s", got)
	}
}

func TestAptLosesAnInlinePasswordOnARedirect(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{mirrors: mirrors(rig.All(rig.BasicAuth(user, password), rig.On(".deb", rig.Redirect)))})
	apt := rig.NewApt(t, s.repo.Sources(withPassword(s.seed.URL())))
	apt.Update()
	expectFailure(t, apt.Start("download", hello.Name).Wait())
}

func TestAptTunnelsHTTPSThroughItsHTTPProxy(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{way: byConnect})
	proxy := rig.NewProxy(t, s.seed)
	s.directApt().Proxy(proxy.URL).Update()
	if asked := proxy.Requests(""); len(asked) == 0 || asked[0].Method != http.MethodConnect {
		t.Errorf("the proxy was asked: %v", asked)
	}
}
