package jsonl

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"

	"aptriever/domain/event"
)

func FuzzNoDamageCostsTheNextLine(f *testing.F) {
	const next = `{"kind":"request","path":"next"}`
	f.Add(`{"kind":"request","time":"2026-03-01T09:00:00Z","status":200,"path":"\u00e9"}`)
	f.Add(`{"kind":"fill","endpoints":[{"mirror":"a","errors":{"busy":2}}]}` + "\n" + `{"kind":"sweep","endpoints":[{"lag`)
	f.Fuzz(func(t *testing.T, text string) {
		var rows []event.Event
		r := reader{lines: bufio.NewReaderSize(nil, 256), visit: func(row event.Event) { rows = append(rows, row) }}
		err := r.read(strings.NewReader(text + "\n" + next + "\n"))
		if err != nil || len(rows) == 0 || len(rows)+r.skipped > strings.Count(text, "\n")+2 {
			t.Fatalf("%d rows are read and %d skipped, with %v", len(rows), r.skipped, err)
		}
		if last, ok := rows[len(rows)-1].(*event.Request); !ok || last.Path != "next" {
			t.Errorf("the last row is %+v", rows[len(rows)-1])
		}
		if len(rows) > 1 && !strings.Contains(text, "\n") && !json.Valid([]byte(text)) {
			t.Errorf("what is no JSON gives %+v", rows[0])
		}
	})
}
