package status_test

import (
	"fmt"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/status"
	"aptriever/domain/tuning"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestOnlyWhatCostNoDownloadIsSaved(t *testing.T) {
	var totals status.Totals
	ok := event.Common{Outcome: event.OK}
	for _, row := range []event.Request{
		{Common: ok, Cache: event.Hit, Bytes: 1},
		{Common: ok, Cache: event.Tail, Bytes: 2},
		{Common: ok, Cache: event.Miss, Bytes: 4},
		{Common: ok, Cache: event.Bypass, Bytes: 8},
		{Common: ok, Cache: event.Hit, Bytes: 16, Prefetched: true},
		{Outcome: event.Failed, Cache: event.Hit, Bytes: 32},
		{Outcome: event.Abandoned, Cache: event.Hit, Bytes: 64},
	} {
		totals.Count(&row)
	}
	if totals.Saved != 3 || totals.Served != 31 || totals.Failed != 1 || totals.Requests[event.Tail] != 1 {
		t.Errorf("got %+v", totals)
	}
}

func TestFreeDisk(t *testing.T) {
	for free, want := range map[int64]status.Level{5 << 30: status.OK, 5<<30 - 1: status.Warn, 1 << 30: status.Warn, 1<<30 - 1: status.Fail} {
		s := status.Snapshot{Space: status.Space{DiskFree: free}}
		if s.Examine(time.Time{}); s.Checks[0].Level != want {
			t.Errorf("with %d bytes free: %+v", free, s.Checks[0])
		}
	}
}

func TestStaleData(t *testing.T) {
	for _, c := range []struct {
		sinceRun time.Duration
		stale    time.Time
		want     status.Level
	}{{24 * time.Hour, time.Time{}, status.OK}, {24*time.Hour + 1, time.Time{}, status.Warn}, {0, now, status.Warn}} {
		s := status.Snapshot{Time: now, Replicas: []status.Replica{{LastGood: now.Add(-c.sinceRun)}}}
		if s.Examine(c.stale); s.Checks[1].Level != c.want {
			t.Errorf("%+v: %+v", c, s.Checks[1])
		}
	}
}

func TestALargePoolShowsItsBestAndTheBenched(t *testing.T) {
	k := tuning.Default()
	var members []pool.Member
	for i := range 100 {
		members = append(members, pool.Member{URL: &url.URL{Scheme: "http", Host: fmt.Sprintf("m%d.example", i)}})
	}
	set := pool.NewBoard(k).NewSet("debian", members...)
	for _, m := range set.Mirrors {
		set.Resolved(now, m, pool.Resolution{Addrs: []netip.Addr{netip.MustParseAddr("192.0.2.1")}})
	}
	set.Board().Convict(now, set.Endpoints()[0].Destination, pool.Failf(pool.Wrong, "it lied"))
	a := status.ArchiveOf(now, set, k)
	if a.Mirrors != 100 || len(a.Endpoints) != 21 || a.Endpoints[20].Trouble != "it lied" {
		t.Errorf("got %+v", a)
	}
}
