package schedule_test

import (
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/domain/tuning"
)

const (
	small     = 1000
	roundTrip = 10 * time.Millisecond
)

// A script plays the mirrors, and writes down what the scheduler does. Mirrors are named by one letter.
type script struct {
	t         *testing.T
	k         *tuning.Constants
	now       time.Time
	set       *pool.Set
	scheduler *schedule.Scheduler

	down   map[string]pool.Failure // how dials end; all others succeed at once
	sent   map[schedule.TransferID]schedule.Send
	checks map[schedule.FileID]schedule.Check
	log    []string
}

func newScript(t *testing.T, names ...string) *script {
	s := &script{
		t: t, k: tuning.Default(), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		sent: map[schedule.TransferID]schedule.Send{}, checks: map[schedule.FileID]schedule.Check{},
	}
	var members []pool.Member
	for _, name := range names {
		members = append(members, pool.Member{URL: &url.URL{Scheme: "http", Host: name}, Source: pool.Configured})
	}
	s.set, s.scheduler = pool.NewBoard(s.k).NewSet("debian", members...), schedule.New(s.k)
	for _, m := range s.set.Lookups(s.now, s.set.Seed()) {
		s.set.Resolved(s.now, m, pool.Resolution{Addrs: []netip.Addr{netip.MustParseAddr("192.0.2.1")}})
	}
	return s
}

func (s *script) note(format string, args ...any) {
	s.log = append(s.log, fmt.Sprintf(format, args...))
}

func (s *script) step(e schedule.Event) {
	for events := []schedule.Event{e}; len(events) > 0; events = events[1:] {
		for _, command := range s.scheduler.Step(s.now, events[0]) {
			switch c := command.(type) {
			case schedule.Dial:
				events = append(events, schedule.Dialed{Line: c.Line, RTT: roundTrip, Failure: s.down[c.Endpoint.Host]})
			case schedule.Send:
				s.sent[c.Transfer] = c
				s.note("ask %s for %d[%d:%d]", c.Endpoint.Host, c.File, c.Range.From, c.Range.To)
			case schedule.Cancel:
				s.note("hang up on %s", s.sent[c.Transfer].Endpoint.Host)
				delete(s.sent, c.Transfer)
				events = append(events, schedule.Ended{Transfer: c.Transfer, Failure: c.Reason})
			case schedule.SendErrand:
				s.note("send errand %d", c.Errand)
			case schedule.FailErrand:
				s.note("fail errand %d: %s", c.Errand, c.Failure.Cause)
			case schedule.Check:
				s.checks[c.File] = c
				s.note("check %d", c.File)
			case schedule.Discard:
				s.note("discard %d%v", c.File, c.Spans)
			case schedule.Finish:
				s.note("finish %d: %s %s", c.File, c.Failure.Outcome(), c.Failure.Cause)
			}
		}
	}
}

// expect checks what was done since it was last called.
func (s *script) expect(want ...string) {
	s.t.Helper()
	for i := range s.log {
		s.log[i] = strings.TrimSpace(s.log[i])
	}
	if !slices.Equal(s.log, want) {
		s.t.Fatalf("the scheduler did %q, want %q", s.log, want)
	}
	s.log = nil
}

func (s *script) want(file schedule.FileID, size int64, have ...span.Span) {
	s.step(schedule.Wanted{File: file, Client: 1, Order: uint64(file), Set: s.set, Size: size, Have: have})
}

func (s *script) wait(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(roundTrip)
		s.step(schedule.Woke{})
	}
}

// sends gives the open requests, oldest first.
func (s *script) sends() (sends []schedule.Send) {
	for _, id := range slices.Sorted(maps.Keys(s.sent)) {
		sends = append(sends, s.sent[id])
	}
	return sends
}

// answer has a mirror send some bytes for its oldest request, and then end it.
func (s *script) answer(host string, bytes int64, failure pool.Failure) {
	s.t.Helper()
	for _, send := range s.sends() {
		if id := send.Transfer; send.Endpoint.Host == host {
			delete(s.sent, id)
			s.step(schedule.Answered{Transfer: id})
			if from := send.Range.From; bytes > 0 {
				s.step(schedule.Received{Transfer: id, Bytes: bytes, Kept: span.Set{{From: from, To: from + bytes}}})
			}
			s.step(schedule.Ended{Transfer: id, Failure: failure})
			return
		}
	}
	s.t.Fatalf("%s has not been asked", host)
}

// checked ends a file's check. Its pieces have the given checksums, or else 0.
func (s *script) checked(file schedule.FileID, right bool, sums ...uint64) {
	all := make([]uint64, len(s.checks[file].IfWrong)+len(s.checks[file].IfRight))
	copy(all, sums)
	s.step(schedule.Checked{File: file, Right: right, Sums: all})
}

func (s *script) endpoint(i int) *pool.Endpoint { return s.set.Endpoints()[i] }
