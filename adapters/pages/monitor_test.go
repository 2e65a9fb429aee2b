package pages

import (
	"net/netip"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aptriever/domain/event"
	"aptriever/domain/status"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var started = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// A fakeMonitor moves on by one second whenever it is asked, so no figure depends on the real clock.
type fakeMonitor struct {
	at func(second int64) status.Snapshot

	mu     sync.Mutex
	second int64
	asker  netip.Addr
}

func (m *fakeMonitor) Status(client netip.Addr) status.Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.second++
	m.asker = client
	return m.at(m.second)
}

// unused is a daemon that has just started, with all its lists and maps nil.
func unused(second int64) status.Snapshot {
	return status.Snapshot{
		Version: "1.0", Mode: "lan", Started: started, Time: started.Add(time.Duration(second) * time.Second),
		Space: status.Space{Limit: 400e9, DiskSize: 500e9, DiskFree: 420e9},
	}
}

// busy downloads at 10 MB/s: 6 and 3 from listed mirrors, and 1 from one that is not listed.
func busy(second int64) status.Snapshot {
	s := unused(second)
	s.Totals = status.Totals{
		Requests: map[event.Cache]int64{event.Hit: 700, event.Tail: 50, event.Miss: 250, event.Bypass: 9},
		Failed:   2, Served: 8e9, Saved: 6e9,
	}
	s.Received = second * 10e6
	s.Space.Used, s.Space.Files = 90e9, 41_200
	s.Fills = []status.Fill{
		{Archive: "debian", Name: "pool/main/g/gcc-12/gcc-12_12.2.0-14_amd64.deb", Size: 20e6, Have: 5e6},
		{Archive: "vendor.example", Size: -1, Have: 3e6},
	}
	s.Queued = 42
	s.Archives = []status.Archive{
		{Name: "debian", Mirrors: 300, Received: s.Received, Endpoints: []status.Endpoint{
			{Mirror: "http://near.example/debian", Address: "192.0.2.1", TTFB: 8, Rate: 7e6, Received: second * 6e6, Verdict: "fresh"},
			{Mirror: "https://far.example/debian", Address: "2001:db8::1", TTFB: 90, Rate: 3e6, Received: second * 3e6, Verdict: "fresh"},
			{Mirror: "http://late.example/debian", TTFB: 30, Lag: 7 * 3600, Verdict: "laggard"},
			{Mirror: "http://bad.example/debian", Verdict: "unknown", BenchedUntil: s.Time.Add(time.Hour), Trouble: "wrong SHA-256"},
		}},
		{Name: "vendor.example", OnDemand: true, Mirrors: 1, Received: 5, Endpoints: []status.Endpoint{{Mirror: "vendor.example"}}},
		{Name: "other.example", OnDemand: true, Mirrors: 1, Received: 7},
	}
	s.Replicas = []status.Replica{{Name: "bookworm", Kind: "apt", LastGood: s.Time.Add(-30 * time.Hour), Files: 64_000, Bytes: 95e9}}
	s.Checks = []status.Check{
		{Name: "free_disk", Level: status.OK, Detail: "420 GB free"},
		{Name: "stale_data", Level: status.Warn, Detail: "bookworm has had no good run for 30 h"},
	}
	return s
}
