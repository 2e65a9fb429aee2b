package schedule

import (
	"math"
	"time"
)

const (
	packet        = 1448
	initialWindow = 10 * packet
	// coolsAfter is the least idle time after which a server's TCP starts slowly again.
	coolsAfter = 200 * time.Millisecond
)

// A pace models one TCP connection: its rate doubles each round trip until it meets a limit.
// Most downloads are over in a few dozen round trips, so slow start is much of the time.
type pace struct {
	meter   meter
	ramping bool
	warm    int64 // bytes since slow start began: its congestion window, while it lasts
	run     int64 // bytes since the pipeline last ran dry
}

// cool forgets the pace of a line that has been idle for so long that it will start slowly.
func (p *pace) cool(now time.Time, rtt time.Duration) {
	if now.Sub(p.meter.last) > coolsAfter+rtt {
		*p = pace{}
	}
}

// restart notes a request into an empty pipeline.
func (p *pace) restart(now time.Time, rtt time.Duration) {
	p.cool(now, rtt)
	p.warm = min(p.warm, int64(2*p.meter.rate()*rtt.Seconds()))
	p.meter.last, p.ramping, p.run = now, true, 0
}

func (p *pace) received(now time.Time, bytes int64, rtt time.Duration) {
	memory := max(rtt, 20*time.Millisecond)
	if !p.ramping {
		// A slow line gets few packets in a round trip, and one more or less must not swing its rate.
		memory = max(2*memory, seconds(8*packet/max(p.meter.rate(), 1)))
	}
	p.meter.add(now, bytes, memory)
	p.warm += bytes
	p.run += bytes
	// While the rate doubles, the last round trip's bytes are a large part of all so far.
	if p.meter.rate()*memory.Seconds() < 0.22*float64(p.warm) {
		p.ramping = false
	}
}

// A forecast says how many bytes a line will deliver by when.
type forecast struct {
	rate    float64 // now
	ceiling float64 // once slow start is over
	growth  float64 // the time in which the rate grows e times
}

func (p *pace) forecast(rtt time.Duration, expected float64) forecast {
	measured := p.meter.rate()
	if !p.ramping {
		return forecast{rate: max(measured, 1), ceiling: max(measured, 1)}
	}
	ceiling := max(expected, measured)
	rate := max(measured, math.Ln2*initialWindow/rtt.Seconds())
	if measured > 0 {
		rate = max(rate, min(1.7*measured, math.Ln2*float64(initialWindow+p.warm)/rtt.Seconds()))
	}
	return forecast{rate: min(rate, ceiling), ceiling: ceiling, growth: rtt.Seconds() / math.Ln2}
}

// timeFor is the seconds that the next bytes take.
func (f forecast) timeFor(bytes float64) float64 {
	ramp := (f.ceiling - f.rate) * f.growth
	if ramp == 0 {
		return bytes / f.ceiling
	}
	return f.growth*math.Log1p(min(bytes, ramp)/(f.rate*f.growth)) + max(0, bytes-ramp)/f.ceiling
}

// bytesIn is the inverse of timeFor.
func (f forecast) bytesIn(secs float64) float64 {
	if f.rate == f.ceiling {
		return secs * f.ceiling
	}
	ramp := f.growth * math.Log(f.ceiling/f.rate)
	return f.rate*f.growth*math.Expm1(min(secs, ramp)/f.growth) + max(0, secs-ramp)*f.ceiling
}
