package release_test

import (
	"testing"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
)

func (s *script) sweep() {
	s.machine, s.asks, s.log, s.closed = release.NewSweep(s.k, s.Set, s.History), nil, nil, false
	s.step(release.Woke{})
}

func TestASweepIsBoundedInWidthAndRaisesNoWatermark(t *testing.T) {
	s := stable(t, "a", "b", "c", "d").pooled()
	s.k.SweepWidth, s.History.Watermark = 2, published(15).Date
	s.sweep()
	s.expect("peek a", "peek b")
	s.answer("a", published(19))
	s.expect("peek c")
	s.answer("b", published(10))
	s.expect("peek d")
	s.answer("c", bodyOf(15, release.Verified, ""))
	s.refuse("d", pool.Wrong)
	for host, want := range map[byte]pool.Verdict{'a': pool.Fresh, 'b': pool.Laggard, 'c': pool.Fresh, 'd': pool.Laggard} {
		if got := s.verdict(host); got != want {
			t.Errorf("%c is %s", host, got)
		}
	}
	if !s.closed || s.History.Watermark.Day() != 15 {
		t.Errorf("closed is %t, with the watermark at %s", s.closed, s.History.Watermark)
	}
}

func TestASweepOnADeadLinkDemotesNobody(t *testing.T) {
	s := stable(t, "a", "b").pooled()
	s.sweep()
	if s.wait(4 * time.Second); !s.closed || s.verdict('a') != pool.Unknown {
		t.Errorf("closed is %t, and a is %s", s.closed, s.verdict('a'))
	}
}

func TestASweepIsDueWeeklyButNotOnASlowLink(t *testing.T) {
	s := stable(t, "a").pooled()
	s.endpoint('a').Probed, s.Set.Link.Nearest = start, time.Millisecond
	week := start.Add(s.k.SweepEvery)
	if release.SweepDue(week, s.Set, s.k) || !release.SweepDue(week.Add(1), s.Set, s.k) {
		t.Error("it does not fall due after a week")
	}
	if s.Set.Link.Capacity = s.k.SlowLink - 1; release.SweepDue(week.Add(1), s.Set, s.k) {
		t.Error("it is due on a slow link")
	}
}
