package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/span"
)

func head(kind event.Kind) event.Common {
	return event.Common{
		Kind: kind, Time: time.Date(2026, 3, 1, 9, 0, 0, 123456789, time.UTC), Version: "1.2", Network: "5f3a9c01",
		Archive: "debian", Path: "pool/main/g/gcc-12/libstdc++6_12.2.0-14_amd64.deb", Duration: 12.345, Outcome: event.OK,
	}
}

var (
	usualRequest = &event.Request{
		Common: head(event.KindRequest), Client: "192.0.2.7", UserAgent: "Debian APT-HTTP/1.3 (2.6.1)",
		Method: "GET", Status: 200, Bytes: 613_000, Cache: event.Hit,
	}
	usualFill = &event.Fill{
		Common: head(event.KindFill), Size: 613_000, Received: 613_000, Gain: 1, Seats: 4, Rate: 31e6,
		Endpoints: []event.Share{{Mirror: "http://a.example/debian", Address: "192.0.2.1", Seated: "throughput", TTFB: 8.5, Rate: 9e6, Bytes: 613_000}},
		Transfers: []event.Transfer{{Role: "chunk", Range: span.Span{To: 613_000}, Sent: 0.2, Ended: 12.3, Outcome: "ok"}},
	}
	usualPoll = &event.Poll{Common: head(event.KindSweep), Observations: []event.Observation{
		{Mirror: "http://a.example/debian", Outcome: "peeked", Lag: 60, Headers: map[string]string{"kind": "fill"}},
	}}
)

func readAll(t *testing.T, path string) (rows []event.Event, skipped int) {
	t.Helper()
	skipped, err := Read(path, func(row event.Event) { rows = append(rows, row) })
	must(t, err)
	return rows, skipped
}

func pathLine(path string) string { return `{"kind":"request","path":"` + path + `"}` }

func pathsOf(rows []event.Event) (paths string) {
	for _, row := range rows {
		paths += row.Head().Path
	}
	return paths
}

func TestReadGivesBackWhatWasRecorded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	want := []event.Event{usualRequest, usualFill, usualPoll}
	e := Open(path, "1.2", quiet)
	for _, row := range want {
		e.Record(row)
	}
	e.Close()
	if got, skipped := readAll(t, path); !reflect.DeepEqual(got, want) || skipped > 0 {
		t.Errorf("got %v, and skipped %d", got, skipped)
	}
}

func TestReadTakesTheOldestFileFirstEvenAsTheyRotate(t *testing.T) {
	file := rotatingFile{path: filepath.Join(t.TempDir(), "events.jsonl"), maxSize: 1}
	for name := range strings.SplitSeq("abcdef", "") {
		must(t, file.append([]byte(pathLine(name)+"\n")))
	}
	must(t, os.Remove(file.name(2)))
	var rows []event.Event
	_, err := Read(file.path, func(row event.Event) {
		rows = append(rows, row)
		must(t, file.rotate())
	})
	if got := pathsOf(rows); got != "bcef" || err != nil {
		t.Errorf("got %s: %v", got, err)
	}
}

func TestReadSkipsAndCountsDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	damaged := []string{
		`{"kind":"request","pa`, "\x00\x00\xff", "null", `{"kind":"fill","size":"big"}`, `{"kind":"later"`,
		pathLine("x") + pathLine("y"), pathLine(strings.Repeat("z", 2*maxLine)),
	}
	lines := slices.Concat([]string{pathLine("a") + "\r", "", `{"kind":"later"}`}, damaged, []string{pathLine("b")})
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	if rows, skipped := readAll(t, path); pathsOf(rows) != "ab" || skipped != len(damaged) {
		t.Errorf("got %.20s, and skipped %d", pathsOf(rows), skipped)
	}
}

func TestReadNeedsAPlainFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	if _, err := Read(path, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a file: %v", err)
	}
	must(t, syscall.Mkfifo(path, 0o600))
	if _, err := Read(path, nil); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("with a pipe: %v", err)
	}
}

// BenchmarkReadAMillion reads the events of a cache that misses one request in three.
func BenchmarkReadAMillion(b *testing.B) {
	const rows = 1_000_000
	var four bytes.Buffer
	for _, row := range []event.Event{usualRequest, usualRequest, usualRequest, usualFill} {
		_ = json.NewEncoder(&four).Encode(row) // the count below would show a failure
	}
	path := filepath.Join(b.TempDir(), "events.jsonl")
	if err := os.WriteFile(path, bytes.Repeat(four.Bytes(), rows/4), 0o600); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(four.Len() * rows / 4))
	for b.Loop() {
		read := 0
		if _, err := Read(path, func(event.Event) { read++ }); err != nil || read != rows {
			b.Fatalf("read %d: %v", read, err)
		}
	}
}
