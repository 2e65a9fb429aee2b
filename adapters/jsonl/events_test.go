package jsonl

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"aptriever/domain/event"
	"aptriever/ports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func request() event.Event { return &event.Request{Kind: event.KindRequest} }

func wantRows(t *testing.T, path string, want int) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	for line := range bytes.Lines(data) {
		var row event.Request
		if err := json.Unmarshal(line, &row); err != nil || row.Version != "1.2" || row.Kind != event.KindRequest {
			t.Fatalf("bad row %q: %v", line, err)
		}
	}
	if got := bytes.Count(data, []byte("\n")); got != want {
		t.Errorf("got %d rows, want %d", got, want)
	}
}

func recordAndWait(e ports.Events) {
	e.Record(request())
	time.Sleep(time.Second)
	synctest.Wait()
}

func TestCloseWritesEverything(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "events.jsonl")
	e := Open(path, "1.2", quiet)
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range fullBatch / 2 {
				e.Record(request())
			}
		})
	}
	clients.Wait()
	e.Record(&event.Fill{Gain: math.Inf(1)})
	e.Close()
	e.Record(request())
	e.Close()
	wantRows(t, path, 2*fullBatch)
}

func TestOutageIsLoggedAtItsStartAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		path := filepath.Join(t.TempDir(), "events.jsonl")
		must(t, os.Mkdir(path, 0o700))
		e := Open(path, "1.2", slog.New(slog.NewTextHandler(&log, nil)))
		defer e.Close()
		recordAndWait(e)
		recordAndWait(e)
		must(t, os.Remove(path))
		recordAndWait(e)
		recordAndWait(e)
		wantRows(t, path, 2)
		if got := log.String(); strings.Count(got, "\n") != 2 || strings.Count(got, "level=ERROR") != 1 {
			t.Errorf("logged:\n%s", got)
		}
	})
}

func TestEventsBeyondTheQueueAreDroppedAndThatIsLogged(t *testing.T) {
	var log strings.Builder
	path := filepath.Join(t.TempDir(), "events.jsonl")
	stalled := newEvents(path, "1.2", slog.New(slog.NewTextHandler(&log, nil)))
	for range maxQueue + 10 {
		stalled.Record(request())
	}
	stalled.flush()
	wantRows(t, path, maxQueue)
	if !strings.Contains(log.String(), errBehind.Error()) {
		t.Errorf("logged:\n%s", &log)
	}
}

func TestEmptyPathDiscards(t *testing.T) {
	e := Open("", "1.2", quiet)
	e.Record(request())
	e.Close()
	if len(e.queue.Take()) > 0 {
		t.Error("the event was kept")
	}
}

func TestRotationKeepsFourOldFiles(t *testing.T) {
	dir := t.TempDir()
	file := rotatingFile{path: filepath.Join(dir, "events.jsonl"), maxSize: 3}
	for i := range 9 {
		must(t, file.append([]byte(strconv.Itoa(i)+"\n")))
	}
	var all []byte
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		all = append(all, data...)
	}
	if string(all) != "8\n7\n6\n5\n4\n" {
		t.Errorf("the files %v hold %q", entries, all)
	}
}

func TestHalfALineFromACrashSpoilsNoOther(t *testing.T) {
	file := rotatingFile{path: filepath.Join(t.TempDir(), "events.jsonl"), maxSize: maxFileSize}
	must(t, os.WriteFile(file.path, []byte("half"), fileMode))
	must(t, file.append([]byte("one\n")))
	must(t, file.append([]byte("two\n")))
	if got, _ := os.ReadFile(file.path); string(got) != "half\none\ntwo\n" {
		t.Errorf("got %q", got)
	}
}
