package sim

import (
	"math"
	"time"

	"aptriever/domain/span"
)

// Linux's numbers.
const (
	initialWindow = 10 * mss
	largestWindow = 3 << 20 // what the default send buffer allows
	largestTrain  = 44 * mss
	minRTO        = 200 * time.Millisecond
	maxRTO        = 2 * time.Minute
	cubicBeta     = 0.7
	cubicC        = 0.4
)

// A tcp is the direction of a connection that comes from a mirror: slow start, CUBIC, and retransmission.
type tcp struct {
	*network
	mirror, provider int
	deliver          func(upTo int64) // the stream has arrived in order up to here
	closed           bool

	written, sent int64
	lost          []span.Span // to be sent again
	arrived       span.Set
	flight        int64
	lastSent      time.Duration

	window, threshold float64
	peak              float64       // the window at the last loss
	lossAt            time.Duration // when that was
	recovered         int64         // losses before here belong to it
	roundEnd          int64
	minDelay, delay   time.Duration
	timeouts          int
	nextUp            time.Duration // requests keep their order
}

func (n *network) newTCP(mirror, provider int, deliver func(int64)) *tcp {
	return &tcp{network: n, mirror: mirror, provider: provider, deliver: deliver, window: initialWindow, threshold: math.Inf(1), delay: n.rtt(mirror)}
}

// connect shakes hands, and sends the SYN again after one second, two, four.
func (c *tcp) connect(connected func(rtt time.Duration)) {
	var try func(wait time.Duration)
	try = func(wait time.Duration) {
		began, again := c.now, func() { try(2 * wait) }
		switch {
		case c.closed:
		case c.loses(c.mirror, 1):
			c.after(wait, again)
		default:
			c.after(c.oneWay(c.mirror), func() {
				c.down(c.mirror, c.provider, 0, func() { connected(c.now - began) }, func() { c.at(began+wait, again) })
			})
		}
	}
	try(time.Second)
}

// up carries a request to the mirror.
func (c *tcp) up(arrive func()) {
	at := c.now
	for wait := c.rto(); c.world.Link.Down(at) || c.chance.Float64() < c.world.Link.At(at).Loss; wait = min(2*wait, maxRTO) {
		at += wait
	}
	c.nextUp = max(c.nextUp, at+c.oneWay(c.mirror))
	c.at(c.nextUp, arrive)
}

func (c *tcp) rto() time.Duration { return c.delay + max(minRTO, c.delay/2) }

// write gives the mirror's socket more bytes to send.
func (c *tcp) write(bytes int64) {
	if c.flight == 0 && c.now-c.lastSent > c.rto() && c.window > initialWindow {
		c.threshold = max(c.threshold, 0.75*c.window)
		c.window = max(initialWindow, c.window/math.Exp2(float64((c.now-c.lastSent)/c.rto())))
	}
	c.written += bytes
	c.push()
}

func (c *tcp) push() {
	for !c.closed && float64(c.flight+mss) <= c.window+1 {
		next := span.Span{From: c.sent, To: min(c.written, c.sent+c.train())}
		if len(c.lost) > 0 {
			next, c.lost = c.lost[0], c.lost[1:]
		}
		if next.Empty() {
			return
		}
		c.sent, c.lastSent = max(c.sent, next.To), c.now
		c.flight += next.Len()
		sent := c.now
		c.down(c.mirror, c.provider, next.Len(), func() { c.arrive(next, sent) }, func() { c.drop(next, sent) })
	}
}

// train is how many bytes go together: a fraction of the window, and single packets where chance drops them.
func (c *tcp) train() int64 {
	link := c.world.Link.At(c.now)
	if link.Loss > 0 || link.Mbit < 10 {
		return mss
	}
	return min(max(int64(c.window/8/mss), 1)*mss, largestTrain)
}

func (c *tcp) arrive(bytes span.Span, sent time.Duration) {
	if c.closed {
		return
	}
	before := c.arrived.Prefix()
	c.arrived.Add(bytes)
	c.after(c.oneWay(c.mirror), func() { c.acknowledged(bytes, c.now-sent) })
	if upTo := c.arrived.Prefix(); upTo > before {
		c.deliver(upTo)
	}
}

func (c *tcp) acknowledged(bytes span.Span, delay time.Duration) {
	limited := float64(c.flight) >= c.window/2
	c.flight, c.timeouts = c.flight-bytes.Len(), 0
	c.delay += (delay - c.delay) / 4
	if c.minDelay == 0 || delay < c.minDelay {
		c.minDelay = delay
	}
	if limited {
		c.grow(float64(bytes.Len()))
	}
	c.hystart(bytes, delay)
	c.push()
}

// hystart leaves slow start when a round begins with a queue.
func (c *tcp) hystart(bytes span.Span, delay time.Duration) {
	if bytes.To <= c.roundEnd {
		return
	}
	c.roundEnd = c.sent
	queued := delay > c.minDelay+min(max(c.minDelay/8, 4*time.Millisecond), 16*time.Millisecond)
	if queued && c.window >= 16*mss && c.window < c.threshold {
		c.threshold, c.peak, c.lossAt = c.window, c.window, c.now-seconds(c.plateau(c.window))
	}
}

func (c *tcp) grow(acknowledged float64) {
	if c.window < c.threshold {
		c.window = min(c.window+acknowledged, largestWindow)
		return
	}
	t := (c.now + c.delay - c.lossAt).Seconds() - c.plateau(c.peak)
	cubic := min(c.peak+cubicC*t*t*t*mss, 1.5*c.window) - c.window
	const reno = 3 * (1 - cubicBeta) / (1 + cubicBeta) * mss
	c.window = min(c.window+max(cubic, reno)*acknowledged/c.window, largestWindow)
}

// plateau is the seconds after a loss at which CUBIC is back at a window.
func (*tcp) plateau(window float64) float64 {
	return math.Cbrt(window / mss * (1 - cubicBeta) / cubicC)
}

// drop has the mirror notice a loss: by the packets behind it, or else by a timeout that doubles.
func (c *tcp) drop(bytes span.Span, sent time.Duration) {
	timeout := c.world.Link.Down(c.now) || c.timeouts > 0
	wait := c.delay + c.delay/4
	if timeout {
		wait = min(c.rto()<<min(c.timeouts, 10), maxRTO)
	} else if bytes.To == c.written {
		wait = 2 * c.delay // a tail loss probe
	}
	c.at(sent+wait, func() {
		if bytes.From >= c.recovered {
			c.peak, c.lossAt, c.recovered = c.window, c.now, c.sent
			c.threshold = max(cubicBeta*c.window, 2*mss)
			c.window = c.threshold
		}
		if c.flight -= bytes.Len(); timeout {
			c.window = mss
			if c.flight == 0 {
				c.timeouts++
			}
		}
		c.lost = append(c.lost, bytes)
		c.push()
	})
}
