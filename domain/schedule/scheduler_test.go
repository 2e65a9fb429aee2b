package schedule_test

import (
	"slices"
	"testing"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
)

var (
	fine    pool.Failure
	cut     = pool.Failf(pool.Broken, "cut")
	missing = pool.StatusFailure(404)
)

func TestASmallFileIsOneRequest(t *testing.T) {
	s := newScript(t, "a", "b")
	s.want(1, small)
	s.expect("ask a for 1[0:1000]")
	s.step(schedule.Wanted{File: 1, Client: 2})
	s.expect()
	s.answer("a", small, fine)
	s.expect("check 1")
	s.checked(1, true)
	s.expect("finish 1: ok")
	if s.wait(time.Second); !s.scheduler.Idle() || len(s.scheduler.Step(s.now, schedule.Woke{})) > 0 {
		t.Error("with nothing wanted, it is still at work")
	}
}

func TestALargeFileIsSpreadWithNoOverlap(t *testing.T) {
	s := newScript(t, "a", "b", "c")
	s.want(1, 100<<20)
	var asked span.Set
	hosts := map[string]bool{}
	for _, send := range s.sent {
		if asked.Missing(send.Range).Len() != send.Range.Len() {
			t.Errorf("%v is asked for twice", send.Range)
		}
		asked.Add(send.Range)
		hosts[send.Endpoint.Host] = true
	}
	if len(hosts) != 3 || asked.Prefix() == 0 || asked.Len() > 1<<20 {
		t.Errorf("it began with %q", s.log)
	}
}

func TestReceivedBytesAreNotAskedForAgain(t *testing.T) {
	s := newScript(t, "a")
	s.want(1, small, span.Span{To: 100})
	s.expect("ask a for 1[100:1000]")
	s.answer("a", 300, cut)
	s.expect("ask a for 1[400:1000]")
}

func TestADraftFromAnEarlierRunIsCheckedAndBlamesNobody(t *testing.T) {
	s := newScript(t, "a", "b")
	s.want(1, small, span.Span{To: small})
	s.expect("check 1")
	s.checked(1, false, 7)
	s.expect("discard 1[{0 1000}]", "ask a for 1[0:1000]")
	s.answer("a", small, fine)
	if s.checked(1, true); s.endpoint(0).Benched(s.now) {
		t.Error("the mirror is benched")
	}
}

func TestAFileIsMissingOnlyIfAllLackIt(t *testing.T) {
	s := newScript(t, "a", "b")
	s.want(1, small)
	s.answer("a", 0, missing)
	s.expect("ask a for 1[0:1000]", "ask b for 1[0:1000]")
	s.answer("b", 0, missing)
	s.expect("finish 1: failed missing")
}

func TestOfTwoSourcesOnlyTheLiarIsBenched(t *testing.T) {
	s := newScript(t, "a", "b")
	s.want(1, small)
	s.answer("a", 400, missing)
	s.answer("b", 600, fine)
	s.expect("ask a for 1[0:1000]", "ask b for 1[400:1000]", "check 1")
	s.checked(1, false, 7, 8)
	s.expect("discard 1[{0 400}]", "ask b for 1[0:400]")
	s.answer("b", 400, fine)
	s.checked(1, true, 6, 8)
	s.expect("check 1", "finish 1: ok")
	if a, b := s.endpoint(0).Benched(s.now), s.endpoint(1).Benched(s.now); !a || b {
		t.Errorf("benched: a %t, b %t", a, b)
	}
}

func TestASoleOriginWithWrongBytesGetsASecondChanceAndNoBench(t *testing.T) {
	s := newScript(t, "a")
	s.want(1, small)
	for range 2 {
		s.answer("a", small, fine)
		s.checked(1, false)
	}
	try := []string{"ask a for 1[0:1000]", "check 1", "discard 1[{0 1000}]"}
	s.expect(slices.Concat(try, try, []string{"finish 1: failed wrong"})...)
	if s.endpoint(0).Benched(s.now) {
		t.Error("it is benched")
	}
}

func TestASilentMirrorIsRaced(t *testing.T) {
	s := newScript(t, "a", "b")
	s.want(1, small)
	s.wait(roundTrip)
	s.expect("ask a for 1[0:1000]")
	s.wait(200 * time.Millisecond)
	s.expect("ask b for 1[0:1000]")
}

func TestWhenAllGoSilentNobodyIsBenched(t *testing.T) {
	s := newScript(t, "a", "b")
	s.want(1, small)
	s.answer("a", 100, cut)
	s.down = map[string]pool.Failure{"a": {Cause: pool.Silent}, "b": {Cause: pool.Silent}}
	s.wait(2 * time.Minute)
	if s.scheduler.Idle() || s.endpoint(0).Benched(s.now) || s.endpoint(1).Benched(s.now) {
		t.Errorf("the dropout has cost the file or a mirror: %q", s.log)
	}
}

func TestABenchedMirrorIsAskedIfThereIsNobodyElse(t *testing.T) {
	s := newScript(t, "a")
	s.set.Board().Convict(s.now, s.endpoint(0).Destination, pool.Failf(pool.Wrong, "it lied"))
	s.want(1, small)
	s.expect("ask a for 1[0:1000]")
}

func TestLeavingDropsWhatIsNotUnderWay(t *testing.T) {
	s := newScript(t, "a")
	s.want(1, 100<<20)
	s.want(2, 100<<20)
	s.log = nil
	s.step(schedule.Left{Client: 1})
	s.expect("finish 2: abandoned withdrawn")
}

func TestErrands(t *testing.T) {
	s := newScript(t, "a", "b")
	s.down = map[string]pool.Failure{"b": {Cause: pool.Refused}}
	errand := func(id schedule.ErrandID, to int) {
		s.step(schedule.ErrandWanted{Errand: id, Set: s.set, Endpoint: s.endpoint(to), Alone: true})
	}
	errand(1, 0)
	s.expect("send errand 1")
	errand(2, 0)
	s.expect()
	s.step(schedule.ErrandWithdrawn{Errand: 2})
	s.expect("fail errand 2: withdrawn")
	errand(3, 1)
	s.expect("fail errand 3: refused")
}

func TestNewsOfAFileThatIsGoneChangesNothing(t *testing.T) {
	s := newScript(t, "a")
	s.want(1, small)
	for range 2 {
		s.step(schedule.Abandoned{File: 1, Failure: pool.Failf(pool.Local, "the disk is full")})
	}
	s.expect("ask a for 1[0:1000]", "finish 1: failed local")
	s.answer("a", small, fine)
	s.checked(1, true)
	s.step(schedule.ErrandWithdrawn{Errand: 9})
	s.step(schedule.Dialed{Line: 9})
	s.expect()
}

func TestJudge(t *testing.T) {
	part, whole := span.Span{From: 10, To: 20}, span.Span{To: 100}
	for _, c := range []struct {
		asked span.Span
		head  schedule.Head
		want  pool.Cause
	}{
		{whole, schedule.Head{Length: 100, Total: 100}, ""},
		{whole, schedule.Head{Length: -1, Total: -1}, ""},
		{whole, schedule.Head{Length: 101, Total: 101}, pool.Wrong},
		{whole, schedule.Head{}, pool.Wrong},
		{part, schedule.Head{Ranged: true, Offset: 10, Length: 10, Total: 100}, ""},
		{part, schedule.Head{Ranged: true, Offset: 11, Length: 10, Total: 100}, pool.Wrong},
		{part, schedule.Head{Ranged: true, Offset: 10, Length: 90, Total: 100}, pool.NoRanges},
		{part, schedule.Head{Length: 100, Total: 100}, pool.NoRanges},
	} {
		if got := c.head.Judge(c.asked, 100).Cause; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
