package world

import (
	"testing"
	"time"
)

var epoch = time.Unix(0, 0)

func TestPipeSendsAtItsRateAndDropsTheTail(t *testing.T) {
	var p pipe
	const size, mbit, queue = 1000, 8, 50 * time.Millisecond // a packet a millisecond
	for i := 1; i <= 51; i++ {
		if left, ok := p.pass(epoch, size, mbit, queue); !ok || left.Sub(epoch) != time.Duration(i)*time.Millisecond {
			t.Fatalf("packet %d leaves after %v, accepted %t", i, left.Sub(epoch), ok)
		}
	}
	if _, ok := p.pass(epoch, size, mbit, queue); ok || p.sent != 51*size {
		t.Errorf("full queue: accepted %t, sent %v", ok, p.sent)
	}
	later := epoch.Add(time.Second)
	if left, _ := p.pass(later, size, mbit, queue); left.Sub(later) != time.Millisecond {
		t.Errorf("after a pause a packet leaves in %v", left.Sub(later))
	}
}

func TestJitterIsBoundedAndKeepsOrder(t *testing.T) {
	const jitter = 5 * time.Millisecond
	var l lane
	var previous time.Time
	delays := map[time.Duration]bool{}
	for i := range 1000 {
		due := epoch.Add(time.Duration(i) * time.Millisecond)
		got := l.delay(due, jitter)
		if got.Before(previous) || got.Before(due) || got.Sub(due) > jitter {
			t.Fatalf("packet %d is delayed by %v and follows the last by %v", i, got.Sub(due), got.Sub(previous))
		}
		previous, delays[got.Sub(due)] = got, true
	}
	if len(delays) == 1 {
		t.Error("the delay never varies")
	}
}

func TestOffloadedPacketCountsEverySegmentsHeaders(t *testing.T) {
	for payload, want := range map[int]float64{0: 52, 1448: 1500, 1449: 1553, 10 * 1448: 15000} {
		p := packet{data: make([]byte, vnetHeader+ipv4Header+tcpHeader+payload)}
		if got := p.size(); got != want {
			t.Errorf("%d bytes of payload: got %v, want %v", payload, got, want)
		}
	}
}
