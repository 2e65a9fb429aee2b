package release_test

import (
	"testing"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
)

func TestOneIsFetchedAndTheOthersPeek(t *testing.T) {
	s := stable(t, "a", "b", "c")
	s.elect()
	s.expect("fetch a", "peek b", "peek c")
	s.answer("a", published(19))
	s.expect("serve 19")
}

func TestAPeekThatShowsANewerReleaseIsFollowed(t *testing.T) {
	s := stable(t, "a", "b")
	s.elect()
	s.answer("b", published(19))
	s.answer("a", published(10))
	s.expect("fetch a", "peek b", "fetch b")
	s.answer("b", published(19))
	s.expect("serve 19")
	if a, b := s.verdict('a'), s.verdict('b'); a != pool.Laggard || b != pool.Fresh {
		t.Errorf("a is %s and b is %s", a, b)
	}
}

func TestALateNewerReleaseIsThereForTheNextClient(t *testing.T) {
	s := stable(t, "a", "b")
	if first := s.hold(published(10), published(19)); first.Date.Day() != 10 || s.History.Held().Date.Day() != 19 {
		t.Errorf("it served that of %s and holds that of %s", first.Date, s.History.Held().Date)
	}
}

func TestAnUnchangedReleaseCostsOneConditionalRequest(t *testing.T) {
	s := stable(t, "a")
	first := s.hold(published(19))
	if s.elect(); s.asks[0].Validator == (pool.Validator{}) {
		t.Error("the request has no validator")
	}
	s.answer("a", published(19))
	if s.expect("fetch a", "serve 19"); s.result.Body != first {
		t.Error("the body is kept twice")
	}
}

func TestWhoMayRollBack(t *testing.T) {
	for name, c := range map[string]struct {
		*script
		want int
	}{
		"a sole origin":          {stable(t, "a"), 10},
		"all configured mirrors": {stable(t, "a", "b"), 10},
		"not a pool":             {stable(t, "a", "b").pooled(), 19},
	} {
		c.hold(published(19))
		if got := c.hold(published(10)).Date.Day(); got != c.want {
			t.Errorf("%s: the release of day %d is served", name, got)
		}
	}
}

func TestOlderAnswersThatDisagreeSettleNothing(t *testing.T) {
	s := stable(t, "a", "b")
	s.hold(published(19))
	if got := s.hold(published(10), published(11)); got.Date.Day() != 19 || s.History.Watermark.Day() != 19 {
		t.Errorf("it served that of %s, with the watermark at %s", got.Date, s.History.Watermark)
	}
}

func TestAnEligibleReleaseBeatsANewerOneThatIsNot(t *testing.T) {
	for name, bad := range map[string]*release.Body{
		"expired":         bodyOf(18, release.Verified, "Valid-Until: Mon, 19 Jan 2026 00:00:00 UTC\n"),
		"from the future": published(21),
		"another suite's": bodyOf(18, release.Verified, "Suite: testing\n"),
		"an unknown key":  bodyOf(18, release.UnknownKey, ""),
	} {
		s := stable(t, "a", "b")
		if got := s.hold(bad, published(10)); got.Date.Day() != 10 || s.History.Watermark.Day() != 10 {
			t.Errorf("%s: %q, with the watermark at %s", name, s.log, s.History.Watermark)
		}
	}
}

func TestASnapshotIsServedForTheClientToJudge(t *testing.T) {
	expired := bodyOf(1, release.Verified, "Valid-Until: Fri, 02 Jan 2026 00:00:00 UTC\n")
	if s := stable(t, "a", "b"); s.hold(expired) != expired {
		t.Errorf("it did %q", s.log)
	}
}

func TestALoginPageBenchesOnlyIfAnotherAnswersRight(t *testing.T) {
	page, _ := release.NewBody([]byte("<html>Sign in</html>\n"), nil, release.UnknownKey)
	for other, benched := range map[*release.Body]bool{page: false, published(19): true} {
		s := stable(t, "a", "b")
		if s.hold(page, other); s.endpoint('a').Benched(s.now) != benched || s.result.Failure.Failed() == benched {
			t.Errorf("benched should be %t after %q", benched, s.log)
		}
	}
}

func TestASoleOriginWithNoKeyringIsPassedOnAndNotRemembered(t *testing.T) {
	s := stable(t, "a")
	s.Keyring = false
	if page, _ := release.NewBody([]byte("<html>\n"), nil, release.Unchecked); s.hold(page) != page || s.History.Held() != nil {
		t.Errorf("it served %v and holds %v", s.result, s.History.Held())
	}
}

func TestAPoolTakesAnUnknownKeyFromItsSeedAndNotFromAStranger(t *testing.T) {
	s := stable(t, "a", "b").pooled()
	seeds := bodyOf(10, release.UnknownKey, "")
	if s.hold(seeds, bodyOf(19, release.UnknownKey, "")) != seeds || s.History.Watermark.Day() == 19 {
		t.Errorf("it did %q", s.log)
	}
}

func TestASecuritySuiteWaitsAMomentForItsOrigin(t *testing.T) {
	s := newScript(t, "dists/stable-security/InRelease", "a", "b")
	s.Origin = s.Set.Mirrors[1]
	s.elect()
	s.answer("a", bodyOf(19, release.Verified, ""))
	s.wait(s.k.SecurityWait - 20*time.Millisecond)
	s.expect("fetch a", "peek b")
	s.wait(20 * time.Millisecond)
	s.expect("serve 19")
}

func TestAMirrorThatIsDownDoesNotHideTheOrigins404(t *testing.T) {
	s := stable(t, "a", "b")
	s.elect()
	s.refuse("b", pool.Refused)
	s.refuse("a", pool.Missing)
	s.expect("fetch a", "peek b", "fail: missing")
}

func TestTheStoredReleaseIsOfferedOnlyWithinTheWindow(t *testing.T) {
	for _, c := range []struct {
		age     time.Duration
		cause   pool.Cause
		offered bool
	}{{day - time.Second, pool.Refused, true}, {day, pool.Refused, false}, {0, pool.Denied, false}, {0, pool.Missing, false}} {
		s := stable(t, "a")
		s.hold(published(19))
		s.now = s.now.Add(c.age)
		s.elect()
		if s.refuse("a", c.cause); !s.result.Failure.Failed() || (s.result.Body != nil) != c.offered {
			t.Errorf("%+v: got %+v", c, s.result)
		}
	}
}

func TestALaggardThatCaughtUpIsClearedBehindAnElection(t *testing.T) {
	s := stable(t, "a", "b")
	s.hold(published(19), published(10))
	s.elect()
	s.answer("a", published(19))
	s.expect("fetch a", "serve 19", "peek b")
	if s.answer("b", published(19)); s.verdict('b') != pool.Fresh || !s.closed {
		t.Errorf("b is %s, and closed is %t", s.verdict('b'), s.closed)
	}
}

func TestFourGenerationsAreKeptEachWithItsOwnTime(t *testing.T) {
	s, times := stable(t, "a"), map[time.Time]bool{}
	for _, label := range []string{"1", "2", "3", "4", "5"} {
		times[s.hold(bodyOf(19, release.Verified, "Label: "+label+"\n")).Modified] = true
	}
	if len(times) != 5 || len(s.History.Bodies) != 4 {
		t.Errorf("%d bodies are kept, of five with the times %v", len(s.History.Bodies), times)
	}
}

func TestReusable(t *testing.T) {
	h := release.History{Bodies: []*release.Body{published(19)}, Confirmed: start}
	for _, c := range []struct {
		now, maxAge, connected time.Duration // from when the election began
		want                   bool
	}{
		{time.Second, 0, 0, true},
		{time.Second, 0, 1, false},
		{time.Minute - 1, 0, 0, true},
		{time.Minute, 0, 0, false},
		{time.Hour - 1, time.Hour, time.Minute, true},
		{time.Hour, time.Hour, time.Minute, false},
	} {
		if got := h.Reusable(start.Add(c.now), c.maxAge, start.Add(c.connected)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
