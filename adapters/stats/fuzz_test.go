package stats

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"

	"aptriever/domain/event"
)

func FuzzAnyEventsGiveAReportThatCanBeShown(f *testing.F) {
	for _, row := range someEvents() {
		line, _ := json.Marshal(row)
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		rows := someEvents()
		for _, row := range []event.Event{new(event.Request), new(event.Fill), new(event.Poll)} {
			if json.Unmarshal(line, row) == nil {
				rows = append(rows, row, row)
			}
		}
		report := reportOf(time.Time{}, rows...)
		if _, err := json.Marshal(report); err != nil {
			t.Error(err)
		}
		if text := report.Text(time.UTC); strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("a terminal would obey %q", text)
		}
	})
}
