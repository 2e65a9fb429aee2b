package schedule_test

import (
	"testing"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/schedule"
)

// resting gives a sole origin that has asked for a pause, and then answered the next request in its pipeline.
func resting(t *testing.T, pause time.Duration) *script {
	s := newScript(t, "a")
	s.want(1, small)
	s.want(2, small)
	s.answer("a", 0, pool.Failure{Cause: pool.Busy, Status: 429, RetryAfter: pause})
	s.answer("a", small, fine)
	s.checked(2, true)
	s.log = nil
	return s
}

func TestAFileThatWasNeverFetchedDoesNotFinishWell(t *testing.T) {
	s := resting(t, time.Minute)
	s.want(3, small)
	s.expect("finish 3: failed busy")
}

func TestAnErrandThatWasNeverSentHasACause(t *testing.T) {
	s := resting(t, time.Minute)
	s.step(schedule.ErrandWanted{Errand: 1, Set: s.set, Endpoint: s.endpoint(0)})
	s.expect("fail errand 1: busy")
}

func TestNoRetryAfterLastsForEver(t *testing.T) {
	s := resting(t, 365*24*time.Hour)
	s.now = s.now.Add(s.k.LongBench)
	s.want(3, small)
	s.expect("ask a for 3[0:1000]")
}
