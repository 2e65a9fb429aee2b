package schedule_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/schedule"
)

// A scanning proxy or a pull-through cache is silent for a while after each request. apt waits 30 s for it.
func TestAFileOutlastsAPauseThatAptWould(t *testing.T) {
	for _, names := range [][]string{{"a"}, {"a", "b"}} {
		s, asked := newScript(t, names...), map[schedule.TransferID]time.Time{}
		s.want(1, small)
		for !slices.Contains(s.log, "check 1") && !s.scheduler.Idle() {
			s.wait(100 * time.Millisecond)
			for _, id := range slices.Sorted(maps.Keys(s.sent)) {
				if send, open := s.sent[id]; open && asked[id].IsZero() {
					asked[id] = s.now
					s.step(schedule.Answered{Transfer: id})
				} else if open && s.now.Sub(asked[id]) > 25*time.Second {
					s.answer(send.Endpoint.Host, small, fine)
				}
			}
		}
		if s.scheduler.Idle() {
			t.Errorf("with the mirrors %v: %s", names, strings.Join(s.log, "; "))
		}
	}
}
