package endure_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"aptriever/tests/rig"
)

var cuts = flag.Int("cuts", 40, "how often the power is cut")

func TestDiskLosesUnsyncedWrites(t *testing.T) {
	v := newExt4(t)
	s := newCrashSite(t, v.config())
	l, lost, verified := s.churn(), 0, 0
	canary, song := v.dir+"/canary", bytes.Repeat([]byte("unsynced"), 1000)
	for range *cuts {
		sure(t, os.WriteFile(canary, song, 0o600))
		time.Sleep(rand.N(7 * time.Second)) // the store syncs after five
		v.cutPower()
		s.daemon.Kill()
		v.revive()
		if kept, _ := os.ReadFile(canary); !bytes.Equal(kept, song) {
			lost++
		}
		_ = os.Remove(canary) // it may be lost altogether
		verified += s.verify()
		s.daemon.Start()
	}
	l.stop()
	s.expectRecovery()
	s.expectNoWrongByte()
	if lost == 0 {
		t.Error("no cut lost anything, so nothing was tried")
	}
	t.Logf("%d of %d cuts lost an unsynced file; %v; %d files verified", lost, *cuts, &s.tally, verified)
}

// A mishap strikes a disk under a daemon at work, lasts for a while, and is mended with no restart.
type mishap struct {
	volume       func(*testing.T) *volume
	strike, mend func(*volume)
	recurs       bool // it strikes again whenever the daemon has made room
}

func TestDiskFailsOrFills(t *testing.T) {
	for name, m := range map[string]mishap{
		"EIO":        {volume: newExt4, strike: (*volume).cutPower, mend: (*volume).revive},
		"read-only":  {volume: newExt4, strike: (*volume).abort, mend: (*volume).revive},
		"full ext4":  {volume: newExt4, strike: (*volume).fillBlocks, mend: (*volume).dropBallast, recurs: true},
		"full tmpfs": {volume: newTmpfs, strike: (*volume).fillBlocks, mend: (*volume).dropBallast, recurs: true},
		"no inodes":  {volume: newTmpfs, strike: (*volume).fillInodes, mend: (*volume).dropBallast, recurs: true},
	} {
		t.Run(name, m.try)
	}
}

func (m mishap) try(t *testing.T) {
	v := m.volume(t)
	s := newCrashSite(t, v.config())
	clients := s.steady(50 * time.Millisecond)
	clients.repeat(2*time.Second, s.republish)
	time.Sleep(7 * time.Second)

	m.strike(v)
	again := s.newLoad()
	if m.recurs {
		again.repeat(200*time.Millisecond, func() { m.strike(v) })
	}
	time.Sleep(12 * time.Second)
	again.stop()
	clients.stop()
	s.expectService()

	m.mend(v)
	s.expectCaching()
	s.expectNoWrongByte()
	if s.complaints() == "" {
		t.Error("the operator was not told")
	}
	t.Logf("%v; %d files verified; the daemon said:\n%s", &s.tally, s.verify(), s.complaints())
}

func TestDiskIsReadOnlyFromTheStart(t *testing.T) {
	v := newExt4(t)
	s := newCrashSite(t, v.config())
	s.expectService()
	s.daemon.Stop()
	v.remount("ro")
	s.republish()
	s.daemon.Start()
	s.expectService()
	v.remount("rw")
	s.expectCaching()
	t.Logf("%v; %d files verified; the daemon said:\n%s", &s.tally, s.verify(), s.complaints())
}

// expectCaching waits until a second client costs the mirrors nothing.
func (s *site) expectCaching() {
	s.t.Helper()
	g := s.repo.Current()
	rig.Eventually(s.t, "files are cached again", func() bool {
		time.Sleep(time.Second)
		for range 2 {
			s.fetched()
			sure(s.t, s.newClient().download(s.t.Context(), g, g.Packages[:5]))
		}
		return s.fetched() == 0
	})
}
