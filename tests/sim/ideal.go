package sim

import (
	"cmp"
	"math"
	"slices"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// Ideal gives the least time for a world's fetch, if that begins at some time of the link's schedule: every honest mirror at work from the start, after a
// request's round trip and slow start, up to what the link carries; and apt's own time, if that is longer.
func Ideal(w *World, began time.Duration) time.Duration {
	ideal := wireTime(w, began)
	for _, c := range w.Clients {
		own := c.Start
		for _, i := range c.Files {
			own += aptTime(w.Files[i])
		}
		ideal = max(ideal, own)
	}
	return ideal
}

func wireTime(w *World, began time.Duration) time.Duration {
	sent, left := make([]float64, len(w.Mirrors)), float64(w.Bytes())
	providers := float64(max(w.Link.Providers, 1))
	for t := time.Duration(0); t < runLimit; {
		step := max(time.Millisecond, t/200)
		link, rate := w.Link.At(began+t), 0.0
		for i, m := range w.Mirrors {
			if Honest(m) {
				r := min(providers*connectionRate(m, link, t), bytesPerSecond(m.MbitAfter(sent[i])))
				rate, sent[i] = rate+r, sent[i]+r*step.Seconds()
			}
		}
		if t += step; !w.Link.Down(began + t) {
			left -= min(rate, providers*bytesPerSecond(link.Mbit)) * step.Seconds()
		}
		if left <= 0 {
			return t
		}
	}
	return runLimit
}

// connectionRate is what TCP allows one connection, this long after its first request.
func connectionRate(m scenario.Mirror, link scenario.Quality, t time.Duration) float64 {
	rtt := scenario.Milliseconds(m.RTT + link.RTT).Seconds()
	rounds := t.Seconds()/rtt - 1
	if rounds < 0 {
		return 0
	}
	window := min(initialWindow*math.Exp2(min(rounds, 30)), largestWindow)
	if link.Loss > 0 {
		window = min(window, mss*math.Sqrt(1.5/link.Loss))
	}
	return window / rtt
}

// BestDirect gives the time from the best single mirror, in hindsight. It tries the likeliest few.
func BestDirect(w *World, began time.Duration) time.Duration {
	const tried = 3
	var likely []int
	for i, m := range w.Mirrors {
		if m.Fault == scenario.Healthy {
			likely = append(likely, i)
		}
	}
	guess := func(i int) float64 {
		m := w.Mirrors[i]
		rtt := (m.RTT + w.Link.RTT) / 1000
		rate := min(bytesPerSecond(min(m.MbitAfter(float64(w.Bytes())), w.Link.Mbit)), connectionRate(m, w.Link.Quality, time.Hour))
		return float64(w.Bytes())/rate + rtt*(8+float64(len(w.Files))/aptPipeline/2)
	}
	slices.SortStableFunc(likely, func(a, b int) int { return cmp.Compare(guess(a), guess(b)) })
	best := runLimit
	for _, i := range likely[:min(len(likely), tried)] {
		best = min(best, Direct(w, i, began))
	}
	return best
}
