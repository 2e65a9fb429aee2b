package stats

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"aptriever/domain/event"
)

var morning = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

func at(minute int, outcome event.Outcome) event.Common {
	return event.Common{Time: morning.Add(time.Duration(minute) * time.Minute), Outcome: outcome}
}

func reportOf(since time.Time, rows ...event.Event) Report {
	tally := Tally{Since: since}
	for _, row := range rows {
		tally.Add(row)
	}
	return tally.Report()
}

func someEvents() []event.Event {
	const near, far, late = "http://near.example/debian", "https://far.example/token/debian", "http://late.example/debian"
	ok := at(1, event.OK)
	return []event.Event{
		&event.Request{Common: ok, Status: 302},
		&event.Request{Common: ok, Cache: event.Miss, Bytes: 30e6},
		&event.Request{Common: at(0, event.OK), Cache: event.Hit, Bytes: 30e6},
		&event.Request{Common: ok, Cache: event.Tail, Bytes: 30e6},
		&event.Request{Common: ok, Cache: event.Hit, Bytes: 10e6, Prefetched: true},
		&event.Request{Common: ok, Cache: event.Bypass, Bytes: 1e6},
		&event.Request{Common: at(2, event.Abandoned), Cache: event.Tail},
		&event.Request{Common: at(90, event.Failed), Cache: event.Miss},
		&event.Fill{
			Common: ok, Size: 30e6, Received: 31e6, Gain: 1.5, Seats: 4, Rate: 20e6,
			Endpoints: []event.Share{
				{Mirror: near, Seated: "throughput", Bytes: 20e6, Rate: 9e6, TTFB: 8},
				{Mirror: far, Seated: "exploration", Bytes: 11e6, Rate: 2e6, TTFB: 90, Errors: map[string]int{"busy": 2}},
			},
			Transfers: []event.Transfer{{Role: "chunk", Wasted: 5e5}, {Role: "duplicate", Saved: 1500}, {Role: "duplicate", Wasted: 5e5}},
		},
		&event.Fill{
			Common: ok, Size: 10e6, Received: 10e6, Gain: 1, Seats: 3, Rate: 40e6, Prefetch: true,
			Endpoints: []event.Share{{Mirror: near, Seated: "throughput", Bytes: 10e6, Rate: 12e6}},
		},
		&event.Fill{Common: ok, Size: 10e6, Received: 10e6, Seats: 1, Rate: 5e6, Prefetch: true},
		&event.Fill{Common: at(3, event.Failed), Size: 99e6, Seats: 1, Rate: 1},
		&event.Poll{Common: ok, Observations: []event.Observation{{Mirror: near, Date: morning}, {Mirror: late, Date: morning, Lag: 7 * 3600}}},
		&event.Poll{Common: ok, Observations: []event.Observation{{Mirror: late, Date: morning}, {Mirror: late, Outcome: "silent"}}},
	}
}

func TestText(t *testing.T) {
	const want = `14 events, 2026-03-01 09:00 to 2026-03-01 10:30 (2 damaged lines skipped)

Requests      7, of which 1 failed
Hit rate      50.0% of 4 cacheable requests needed no new download
Saved         60 MB of the 101 MB sent to clients
Downloads     50 MB in 3 files; 1 failed
Racing gain   1.5× the best mirror's part, on 1 split file
Overhead      2.0%: 1.0 MB received beyond the files' sizes
Duplicates    1 of 2 paid, by an estimated 1.5 s each; 500 kB wasted
Prefetch      1 of 2 files used: 10 MB of 20 MB

Mirror seated for   Delivered   Share   Files   Errors
  throughput        30 MB       73.2%   2       0
  exploration       11 MB       26.8%   1       2

Seats at once   Delivered   Throughput   Files
  1             10 MB       5.0 MB/s     1
  3 to 4        40 MB       25 MB/s      2

Slowest mirrors   Speed      First byte   Errors
  far.example     2.0 MB/s   90 ms        2
  near.example    12 MB/s    8 ms         0

Lagging mirrors   Worst lag   Behind
  late.example    7 h         1 of 2 times
`
	report := reportOf(time.Time{}, someEvents()...)
	report.Skipped = 2
	if got := report.Text(time.UTC); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestSinceLeavesOutEarlierEvents(t *testing.T) {
	report := reportOf(morning.Add(90*time.Minute), someEvents()...)
	if report.Events != 1 || report.Requests != (Requests{Total: 1, Failed: 1}) || report.Racing != (Racing{}) {
		t.Errorf("got %+v", report)
	}
}

func TestNoEvents(t *testing.T) {
	report := reportOf(time.Time{})
	if got := report.Text(time.UTC); got != "No events\n" {
		t.Errorf("got %q", got)
	}
	if data, err := json.Marshal(report); err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s: %v", data, err)
	}
}

func TestOutsideTextStaysText(t *testing.T) {
	outside := "\x1b[2J\u009b\u202e\t\r\n\xff" + strings.Repeat("w", 500)
	report := reportOf(time.Time{}, &event.Fill{Endpoints: []event.Share{{Mirror: outside, Seated: outside, Rate: 1}}})
	data, _ := json.Marshal(report)
	for line := range strings.SplitSeq(report.Text(time.UTC), "\n") {
		if len(line) > 80 {
			t.Errorf("too wide: %q", line)
		}
		data = append(data, line...)
	}
	if got := string(data); strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) }) || !strings.Contains(got, `  \x1b[2J`) {
		t.Errorf("got %q", got)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	var tally Tally
	for i := range 2 * maxEntries {
		name := fmt.Sprint("host", i)
		tally.Add(&event.Fill{Common: at(0, event.OK), Size: 1, Endpoints: []event.Share{{Mirror: name, Seated: name, Rate: 1}}})
	}
	report := tally.Report()
	if len(tally.mirrors.entries) > maxEntries || len(tally.rules.entries) > maxEntries || report.Racing.Fills != 2*maxEntries {
		t.Errorf("kept %d mirrors and %d rules, of %d fills", len(tally.mirrors.entries), len(tally.rules.entries), report.Racing.Fills)
	}
}

func TestParseSince(t *testing.T) {
	now := morning.In(time.FixedZone("", 2*3600))
	for text, ago := range map[string]time.Duration{
		"1h30m": 90 * time.Minute, "7d": 7 * 24 * time.Hour,
		"2026-03-01": 11 * time.Hour, "2026-03-01 10:00": time.Hour, "2026-03-01T07:00:00Z": 2 * time.Hour,
	} {
		if got, err := ParseSince(text, now); err != nil || now.Sub(got) != ago {
			t.Errorf("%s: got %v: %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "-1h", "01/03/2026"} {
		if got, err := ParseSince(text, now); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
