package release_test

import (
	"fmt"
	"testing"
	"time"

	"aptriever/domain/release"
)

func TestAMirrorThatOneClientNamedDoesNotDecideForOthers(t *testing.T) {
	s := stable(t, "a", "b").pooled()
	honest, forged := published(10), bodyOf(19, release.UnknownKey, "")
	s.hold(honest)
	s.Origin = s.Set.Mirrors[1]
	s.hold(honest, forged)
	s.Origin = s.Set.Seed()
	if got := s.hold(honest, forged); got != honest || s.verdict('a') == "laggard" {
		t.Errorf("the next client gets a release that is %s, and the seed is a %s", got.Trust, s.verdict('a'))
	}
}

func TestAMirrorThatTricklesDoesNotHoldUpAGoodRelease(t *testing.T) {
	s := stable(t, "a", "b").pooled()
	s.elect()
	s.answer("b", published(19))
	s.answer("a", published(10))
	s.expect("fetch a", "peek b", "fetch b")
	for end := s.now.Add(25 * time.Second); s.now.Before(end) && !s.closed; s.wait(50 * time.Millisecond) {
		s.step(release.Moved{Ask: s.asks[0].ID})
	}
	s.expect("serve 10")
}

func TestAnArchiveWithAFixedDateNeverRepeatsATime(t *testing.T) {
	s, times := stable(t, "a"), map[time.Time]bool{}
	for i := range 100 {
		modified := s.hold(bodyOf(19, release.Verified, fmt.Sprintln("Label:", i))).Modified
		if times[modified] {
			t.Fatalf("publication %d has the time of an earlier one", i+1)
		}
		times[modified] = true
	}
}
