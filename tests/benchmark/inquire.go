package main

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"os"
	"time"
)

const snapshotPause = 250 * time.Millisecond

// A snapshot is aptriever's status, as far as trials look at it.
type snapshot struct {
	Space    struct{ Files int }
	Archives []struct {
		Endpoints []struct {
			Mirror, Trouble string
			BenchedUntil    time.Time `json:"benched_until"`
		}
	}
}

// snapshots follows the running aptriever until the context ends.
func snapshots(ctx context.Context) iter.Seq[snapshot] {
	return func(yield func(snapshot) bool) {
		for ; ctx.Err() == nil; time.Sleep(snapshotPause) {
			if s, err := takeSnapshot(ctx); err == nil && !yield(s) {
				return
			}
		}
	}
}

func takeSnapshot(ctx context.Context) (s snapshot, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, daemonURL+"/-/status.json", nil)
	if err != nil {
		return s, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return s, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&s)
	return s, err
}

// prefetched gives the bytes that a stopped aptriever fetched ahead, by its events.
func (s *study) prefetched(c contender) (sum float64) {
	events, err := os.ReadFile(c.path("events.jsonl"))
	s.check(err)
	for line := range bytes.Lines(events) {
		var fill struct {
			Prefetch bool
			Received float64
		}
		if s.check(json.Unmarshal(line, &fill)); fill.Prefetch {
			sum += fill.Received
		}
	}
	return sum
}
