package main

import (
	"net/http/httptest"
	"strings"
	"testing"

	"aptriever/domain/status"
)

func TestTheClosingLineCountsFailuresWhenNothingCame(t *testing.T) {
	for failed, want := range map[int64]string{1: "no complete file came through it", 3: "no file came through it: 2 requests failed"} {
		if got := closingLine(status.Totals{Failed: 1}, status.Totals{Failed: failed}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADaemonThatIsAwayIsNamedPlainly(t *testing.T) {
	away := httptest.NewServer(nil)
	away.Close()
	_, err := remoteAt(away.URL).yours(t.Context())
	if want := "no daemon answers at " + strings.TrimPrefix(away.URL, "http://") + ": connection refused"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}
