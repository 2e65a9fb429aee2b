package endure_test

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"aptriever/tests/rig"
)

var kills = flag.Int("kills", 500, "how often the daemon is killed")

// crashCache is a third of the repository, so that files are fetched and evicted all the time.
const crashCache = 16 * MB

func newCrashSite(t *testing.T, config rig.Config) *site {
	t.Helper()
	config.CacheMaxBytes = crashCache
	return newSite(t, config, assorted(60, 5*MB), 3, 4*MB)
}

func TestKills(t *testing.T) {
	s := newCrashSite(t, rig.Config{})
	l, verified := s.churn(), 0
	for i := 1; i <= *kills; i++ {
		time.Sleep(lifetime(i))
		s.daemon.Kill()
		if i%10 == 0 {
			verified += s.verify()
		}
		if i%100 == 0 {
			t.Logf("after %d kills: %+v", i, s.inventory())
		}
		s.daemon.Start()
	}
	l.stop()
	s.expectRecovery()
	s.expectNoWrongByte()
	if log := s.complaints(); log != "" {
		t.Errorf("the daemon complained:\n%s", log)
	}
	t.Logf("%v; %d files verified", &s.tally, verified)
}

// lifetime is mostly short. Every twentieth ends near the moment when the store syncs its first batch.
func lifetime(run int) time.Duration {
	if run%20 == 0 {
		return 5*time.Second + rand.N(time.Second)
	}
	return rand.N(500 * time.Millisecond)
}

// expectRecovery checks that a daemon which has been through crashes serves all, and has kept no more than it may.
func (s *site) expectRecovery() {
	s.t.Helper()
	const mostRecords = 20
	s.expectService()
	time.Sleep(time.Second) // for the eviction
	s.daemon.Stop()
	s.verify()
	left := s.inventory()
	s.t.Logf("at the end: %+v", left)
	if left.Temporary > 0 || left.Records > mostRecords || left.Bytes > crashCache+MB {
		s.t.Error("leftovers pile up")
	}
}
