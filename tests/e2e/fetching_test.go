package e2e_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"aptriever/tests/rig"
)

func TestSeveralMirrorsShareTheWorkOnOneConnectionEach(t *testing.T) {
	t.Parallel()
	s := start(t, plan{
		packages: append(rig.Packages("lib", 30, 40*kB), large),
		mirrors:  mirrors(rig.Throttle(2*MB), rig.Throttle(2*MB), rig.Throttle(2*MB)),
	})
	s.syncTogether(3)
	for i, m := range s.mirrors {
		if sent, peak := m.Requests(".deb").Bytes(), m.PeakConnections(); sent == 0 || peak != 1 {
			t.Errorf("mirror %d sent %d package bytes, on up to %d connections", i, sent, peak)
		}
	}
	s.expectCached()
}

func TestOneHonestMirrorIsEnough(t *testing.T) {
	each(t, map[string]rig.Behaviour{
		"corrupt":            rig.Corrupt,
		"corrupt indexes":    rig.On("Packages", rig.Corrupt),
		"corrupt packages":   rig.On(".deb", rig.Corrupt),
		"login page":         rig.LoginPage,
		"login for packages": rig.On(".deb", rig.LoginPage),
		"empty packages":     rig.On(".deb", rig.Empty(http.StatusOK)),
		"silent":             rig.Stall(0),
		"stalls":             rig.Stall(10 * kB),
		"cuts":               rig.Cut(10 * kB),
		"gaps":               rig.Gaps,
		"unavailable":        unavailable,
		"rate limited":       rig.Status(http.StatusTooManyRequests),
		"wants a password":   rig.BasicAuth(user, password),
		"redirects for ever": rig.RedirectTo(""),
		"ignores ranges":     rig.IgnoreRanges,
		"closes":             rig.CloseEach,
	}, func(t *testing.T, fault rig.Behaviour) {
		s := start(t, plan{packages: append(rig.Packages("lib", 6, 30*kB), large), mirrors: mirrors(fault, behind)})
		s.sync()
	})
}

func TestADeadSeedIsNoObstacle(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Honest, rig.Honest)})
	s.seed.Stop()
	s.sync()
}

// originQuirks are ways to be odd that apt, going direct, puts up with.
var originQuirks = map[string]rig.Behaviour{
	"ignores ranges": rig.IgnoreRanges,
	"closes":         rig.CloseEach,
	"redirects":      rig.Redirect,
	"chunked":        rig.Chunked,
	"like S3":        rig.PlusIsSpace,
}

func TestASoleOriginMayBeOdd(t *testing.T) {
	each(t, originQuirks, func(t *testing.T, quirk rig.Behaviour) {
		s := start(t, plan{packages: []rig.Package{hello, oddName, large}, mirrors: mirrors(quirk)})
		s.sync()
		s.expectCached()
	})
}

func TestRedirectsAreFollowedInside(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.behave(rig.RedirectTo(rig.NewTLSMirror(t, s.repo).Origin()))
	s.get(hello).Expect(http.StatusOK, hello.Deb())
}

func TestMirrorsSeeAptrieverAndNotTheClient(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	for _, r := range s.seed.Requests("") {
		if agent := r.Header.Get("User-Agent"); !strings.HasPrefix(agent, "aptriever/") {
			t.Errorf("%s was asked for by %q", r.Path, agent)
		}
	}
}

func TestALiarIsNotAskedAgain(t *testing.T) {
	t.Parallel()
	early, late := rig.Packages("early", 8, 50*kB), rig.Packages("late", 8, 50*kB)
	s := start(t, plan{packages: slices.Concat(early, late), mirrors: mirrors(rig.On(".deb", rig.Corrupt), behind)})
	apt := s.updated()
	apt.Download(early...)
	if s.seed.Requests("early").Bytes() == 0 {
		t.Fatal("the liar had no chance to lie")
	}
	apt.Download(late...)
	expectNone(t, "the liar was asked again", s.seed.Requests("late"))
}

// The file takes too long to verify first, so apt has wrong bytes by the time
// the lie shows. It would not retry a complete wrong body.
func TestAptSurvivesALieInAFileThatIsStreamed(t *testing.T) {
	t.Parallel()
	s := start(t, plan{
		packages: []rig.Package{large},
		mirrors:  mirrors(rig.All(rig.Throttle(600*kB), rig.On(".deb", rig.Corrupt)), rig.Throttle(500*kB)),
	})
	s.sync()
	if s.seed.Requests(".deb").Bytes() == 0 {
		t.Error("the liar had no chance to lie")
	}
}

func TestAWrongStreamNeverCompletes(t *testing.T) {
	t.Parallel()
	s := start(t, plan{packages: []rig.Package{large}})
	s.updated()
	s.behave(rig.Throttle(MB), rig.On(".deb", rig.Corrupt))
	response := rig.Open(t, http.MethodGet, s.url(large))
	if _, err := io.Copy(io.Discard, response.Body); err == nil && response.StatusCode == http.StatusOK {
		t.Fatal("wrong bytes were served to their end")
	}
	s.behave()
	s.updated().Download(large)
}

func TestCtrlCDropsTheRestOfTheList(t *testing.T) {
	t.Parallel()
	packages := rig.Packages("lib", 60, 200*kB)
	s := start(t, plan{packages: packages, mirrors: mirrors(rig.Throttle(MB))})
	sent := func() int { return s.seed.Requests(".deb").Bytes() }

	download := s.updated().Start(append([]string{"download"}, rig.Names(packages)...)...)
	rig.Eventually(t, "the download is under way", func() bool { return sent() > 500*kB })
	download.Signal(syscall.SIGINT)
	rig.Eventually(t, "the mirror is left alone", func() bool {
		before := sent()
		time.Sleep(time.Second)
		return sent() == before
	})
	if all := totalSize(packages...); sent() >= all {
		t.Errorf("all %d bytes were fetched for a client that had left", all)
	}
}
