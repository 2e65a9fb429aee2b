package status

import (
	"fmt"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

const (
	shownBest    = 20
	shownBenched = 10

	gib      = 1 << 30
	lowDisk  = 5 * gib
	fullDisk = gib
	// replicaLife is how long a replica may go without a good run.
	replicaLife = 24 * time.Hour
)

// ArchiveOf describes a mirror set.
func ArchiveOf(now time.Time, set *pool.Set, k *tuning.Constants) Archive {
	a := Archive{Name: set.Name, OnDemand: set.Seed().Source == pool.OnDemand, Mirrors: len(set.Mirrors), SlowLink: set.Slow()}
	benched := 0
	for i, e := range set.Ranking(now, pool.Need{Bytes: k.MaxChunk}) {
		a.Received += e.Received
		if e.Benched(now) {
			benched++
		}
		if i < shownBest || e.Received >= k.MinChunk || e.Benched(now) && benched <= shownBenched {
			a.Endpoints = append(a.Endpoints, EndpointOf(now, e, k))
		}
	}
	return a
}

// EndpointOf describes an endpoint.
func EndpointOf(now time.Time, e *pool.Endpoint, k *tuning.Constants) Endpoint {
	row := Endpoint{
		Mirror: e.Mirror.Shown(), TTFB: event.MillisOf(e.Distance()), Rate: e.Rate, Received: e.Received,
		Lag: e.Latest("").Lag.Seconds(), Verdict: string(e.Verdict(now, "", k)),
	}
	row.Address, row.Egress = e.Addresses()
	if e.Benched(now) {
		row.BenchedUntil, row.Trouble = e.BenchedUntil, e.BenchReason.Error()
	} else if e.DialFailures > 0 {
		row.Trouble = "cannot be reached"
	}
	return row
}

// Count adds an answer.
func (t *Totals) Count(row *event.Request) {
	if row.Outcome == event.Failed {
		t.Failed++
	}
	if row.Outcome != event.OK || row.Cache == "" {
		return
	}
	if t.Requests == nil {
		t.Requests = map[event.Cache]int64{}
	}
	cache := row.Cache
	if row.Prefetched {
		cache = event.Miss // it was fetched for this request, only sooner
	}
	t.Requests[cache]++
	t.Served += row.Bytes
	if cache != event.Miss && cache != event.Bypass {
		t.Saved += row.Bytes
	}
}

// Examine makes the checks. stale is when a release was last served stale, if none has been confirmed since.
func (s *Snapshot) Examine(stale time.Time) {
	disk := Check{Name: "free_disk", Level: OK, Detail: fmt.Sprintf("%.1f GiB free on the cache's file system", float64(s.Space.DiskFree)/gib)}
	if s.Space.DiskFree < fullDisk {
		disk.Level = Fail
	} else if s.Space.DiskFree < lowDisk {
		disk.Level = Warn
	}
	data := Check{Name: "stale_data", Level: OK, Detail: "releases are confirmed by their mirrors"}
	if s.Offline {
		data.Detail = "set to be offline: releases are served as they are stored"
	} else if !stale.IsZero() {
		data.Level, data.Detail = Warn, "no mirror could be reached, so a stored release was served at "+stale.UTC().Format(time.RFC3339)
	}
	for _, r := range s.Replicas {
		if r.LastGood.IsZero() && (r.Trouble != "" || s.Time.Sub(s.Started) > replicaLife) {
			data.Level, data.Detail = Warn, fmt.Sprintf("the replica %s has had no good run yet", r.Name)
		} else if r.isStale(s.Time) {
			data.Level, data.Detail = Warn, fmt.Sprintf("the replica %s has had no good run for a day", r.Name)
		}
	}
	s.Checks = []Check{disk, data}
}

// isStale allows one that is polled seldom its interval, unless a run has failed.
func (r *Replica) isStale(now time.Time) bool {
	age := now.Sub(r.LastGood)
	return !r.LastGood.IsZero() && age > replicaLife && (r.Trouble != "" || age > r.Interval+replicaLife/2)
}

// ExamineFleet adds the check of a fleet's bucket, given what is wrong with it, if anything.
func (s *Snapshot) ExamineFleet(unreadable, unwritable bool) {
	check := Check{Name: "shared_store", Level: OK, Detail: "the bucket has not failed"}
	if unreadable {
		check.Level, check.Detail = Warn, "the bucket cannot be read, so files come from mirrors; the log has the cause"
	} else if unwritable {
		check.Level, check.Detail = Warn, "the bucket cannot be written; the log has the cause"
	}
	s.Checks = append(s.Checks, check)
}
