package share_test

import (
	"testing"
	"time"

	"aptriever/domain/share"
)

// lasts gives how long a file that comes at a rate is waited for, up to a minute.
func lasts(bytesPerSecond, others int) time.Duration {
	const tick = 10 * time.Millisecond
	var began time.Time
	now, deadline := began, began.Add(share.Patience)
	for now.Before(deadline) && now.Sub(began) < time.Minute {
		now = now.Add(tick)
		deadline = share.Deadline(now, deadline, bytesPerSecond/100, others)
	}
	return now.Sub(began)
}

func TestATrickleIsGivenUpAndAShareOfAFastBucketIsNot(t *testing.T) {
	if got := lasts(500_000, 0); got > 2*share.Patience {
		t.Errorf("a lone trickle lasts %v", got)
	}
	if got := lasts(500_000, 15); got < time.Minute {
		t.Errorf("one of 16 files lasts only %v", got)
	}
}

func TestABurstBuysNoLongerSilence(t *testing.T) {
	var now time.Time
	if got := share.Deadline(now, now, 1<<30, 0).Sub(now); got != share.Patience {
		t.Errorf("it buys %v", got)
	}
}

func TestRestsGrowUntilAFileComes(t *testing.T) {
	var h share.Health
	if !h.Failed() || h.Failed() || h.Up() {
		t.Fatal("two failures are not one outage")
	}
	first := h.Rest()
	h.Answered()
	if h.Failed(); h.Rest() <= first {
		t.Error("a probe has reset the rest")
	}
	h.Answered()
	if h.Delivered(); !h.Up() || h.Rest() != first {
		t.Error("a file has not reset the rest")
	}
}
