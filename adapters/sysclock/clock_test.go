package sysclock

import (
	"testing"
	"testing/synctest"
	"time"

	"aptriever/ports"
)

func TestAfterFuncRunsUnlessStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock ports.Clock = Clock{}
		start, woken := clock.Now(), make(chan time.Time)
		stop := clock.AfterFunc(time.Second, func() { t.Error("a stopped function ran") })
		clock.AfterFunc(time.Minute, func() { woken <- clock.Now() })
		if !stop() || (<-woken).Sub(start) != time.Minute {
			t.Error("the clock is wrong")
		}
	})
}
