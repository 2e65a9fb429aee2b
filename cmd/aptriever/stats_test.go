package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStatsReportsOnTheEventsSince(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	const rows = `{"kind":"request","time":"2026-02-01T09:00:00Z","outcome":"ok","cache":"hit","bytes":1}
{"kind":"request","time":"2026-03-05T09:00:00Z","outcome":"ok","cache":"hit","bytes":20}
{"kind":"requ`
	if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	var c statsCommand
	if err := c.Since.UnmarshalText([]byte("2026-03-01")); err != nil {
		t.Fatal(err)
	}
	if report, err := c.report(path); err != nil || report.Requests.Saved != 20 || report.Skipped != 1 {
		t.Errorf("got %+v: %v", report, err)
	}
}

func TestStatsSaysWhyThereAreNoEvents(t *testing.T) {
	for path, want := range map[string]string{"": "events_path", filepath.Join(t.TempDir(), "absent"): "--config"} {
		if _, err := new(statsCommand).report(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

func TestStatsTakesABadSinceForAUsageError(t *testing.T) {
	if got := execute([]string{"stats", "--since", "yesterday"}); got != badUsage {
		t.Errorf("got exit status %d", got)
	}
}
