package schedule_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/schedule"
	"aptriever/domain/span"
)

func TestAFarMirrorThatIsUpLeavesTheFirstBytesToANearOne(t *testing.T) {
	s := newScript(t, "f", "n")
	far, near := s.endpoint(0), s.endpoint(1)
	s.step(schedule.ErrandWanted{Errand: 1, Set: s.set, Endpoint: far})
	far.RTT, near.RTT, near.Heard = 200*time.Millisecond, roundTrip, s.now
	s.want(1, 10<<20)
	sends := s.sends()
	if i := slices.IndexFunc(sends, func(send schedule.Send) bool { return send.Range.From == 0 }); i < 0 || sends[i].Endpoint != near {
		t.Errorf("it began with %q", s.log)
	}
}

func TestAddressesTakeTurnsHoweverManyConnectionsTheyHave(t *testing.T) {
	const modest = 100
	s := newScript(t, "a", "b")
	for id := range 9 {
		file := schedule.FileID(id + 1)
		s.step(schedule.Wanted{File: file, Client: schedule.ClientID(file), From: netip.MustParseAddr("10.0.0.1"), Set: s.set, Size: 100 << 20})
	}
	s.step(schedule.Wanted{File: modest, Client: modest, From: netip.MustParseAddr("10.0.0.2"), Set: s.set, Size: 100 << 20})
	chunks := map[bool]int{}
	for range 40 {
		send := s.sends()[0]
		chunks[send.File == modest]++
		s.wait(roundTrip)
		s.answer(send.Endpoint.Host, send.Range.Len(), fine)
	}
	if chunks[true] < 15 {
		t.Errorf("the second address got %d of 40 chunks", chunks[true])
	}
}

func TestAWithheldFileIsAskedForOnlyWhereItsRecallEnded(t *testing.T) {
	s := newScript(t, "a")
	s.step(schedule.Wanted{File: 1, Client: 1, Set: s.set, Size: small, Withheld: true})
	s.wait(time.Second)
	s.expect()
	s.step(schedule.Recalled{File: 1, Bytes: span.Span{To: 400}})
	s.expect("ask a for 1[400:1000]")
}

func TestARationSpacesRequestsOut(t *testing.T) {
	s := newScript(t, "a")
	s.scheduler.Ration(10)
	for id := range 20 {
		s.want(schedule.FileID(id+1), small)
	}
	s.wait(550 * time.Millisecond)
	if asked := strings.Count(strings.Join(s.log, " "), "ask"); asked != 6 {
		t.Errorf("it made %d requests", asked)
	}
}
