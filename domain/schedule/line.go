package schedule

import (
	"cmp"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

// keptFor is how long an idle connection is taken to be open still. Servers close theirs after a few
// seconds, but one that answered lately is alive, and dialling it again costs no more than using it.
const keptFor = 30 * time.Second

type lineKey struct {
	destination *pool.Destination
	slot        int
}

// A line is one connection and its pipeline. A destination has one, but for a sole origin's further slots.
type line struct {
	lineKey
	users  int // seats and errands
	listed bool

	dial      *dial
	connected bool
	heard     time.Time // its last sign of life, or the request that ended an idle time

	pipeline []*transfer
	backlog  int64 // bytes asked for and not received
	lastSize int64 // of the answer before
	waiting  int   // errands that need the pipeline empty

	pace    pace
	share   float64       // of the link, in bytes a second; 0: unknown
	delay   time.Duration // from a request into an empty pipeline to its answer, redirects included
	think   time.Duration // the server's pause between two small answers
	thought time.Time     // when a request can be sent that need not wait for those pauses
	gap     time.Duration // a recent long silence that ended well
	stalls  int           // in a row
	sampled time.Time
}

// line gives a line for one more user, who must release it.
func (s *Scheduler) line(d *pool.Destination, slot int) *line {
	key := lineKey{d, slot}
	if s.lines[key] == nil {
		s.lines[key] = &line{lineKey: key}
	}
	s.lines[key].users++
	return s.lines[key]
}

func (s *Scheduler) release(l *line) {
	if l.users--; l.users > 0 {
		return
	}
	if l.dial != nil {
		s.do(StopDial{l.dial.id})
		l.dial = nil
	}
	delete(s.lines, l.lineKey)
}

// list has the line watched for silence.
func (s *Scheduler) list(l *line) {
	if !l.listed {
		l.listed = true
		s.busy = append(s.busy, l)
	}
}

func (l *line) unlist() bool {
	l.listed = l.dial != nil || len(l.pipeline) > 0
	return !l.listed
}

func (l *line) up(now time.Time) bool {
	return l.connected && (len(l.pipeline) > 0 || now.Sub(l.heard) < keptFor)
}

// ready reports whether a request may be sent now.
func (l *line) ready(now time.Time) bool {
	alone := len(l.pipeline) > 0 && (l.destination.Serial || l.pipeline[0].alone)
	return l.up(now) && !alone && !now.Before(l.destination.RestUntil)
}

func (l *line) rtt() time.Duration {
	return max(cmp.Or(l.destination.RTT, 100*time.Millisecond), 100*time.Microsecond)
}

// latency is what a new request waits for its first byte, at the least.
func (l *line) latency() time.Duration { return max(l.rtt(), l.delay) }

// window is how many bytes must be asked for to keep the path full.
func (l *line) window(k *tuning.Constants) int64 {
	rate, lead := l.pace.meter.rate(), l.latency().Seconds()
	if !l.pace.ramping && len(l.pipeline) > 0 {
		return int64(rate * (lead*l.rounds(k) + k.Slack.Seconds()))
	}
	ramp, least := lead*k.RampWindow+k.Slack.Seconds(), k.MinWindow
	if l.share > 0 {
		least = min(least, max(int64(l.share*ramp), initialWindow))
	}
	return max(int64(rate*ramp), least)
}

// rounds is how many round trips of bytes are asked for. On a slow link more would only overflow its queue.
func (l *line) rounds(k *tuning.Constants) float64 {
	if l.share > 0 && l.share < k.SlowLink/float64(k.SlowSeats) {
		return k.SlowWindow
	}
	return k.Window
}

// chunk is the size of a request: a third of the window, so that topping up never leaves it far from full.
func (l *line) chunk(k *tuning.Constants) int64 {
	return min(max(l.window(k)/3, k.MinChunk), k.MaxChunk)
}

func (l *line) hasRoom(now time.Time, k *tuning.Constants) bool {
	full := len(l.pipeline) >= k.MaxDepth || len(l.pipeline) > 0 && l.backlog >= l.window(k)
	return l.ready(now) && l.waiting == 0 && !full
}

// An outlook is a line's near future, in seconds from now.
type outlook struct {
	forecast
	start   float64 // when the bytes asked for begin or resume
	latency float64
	backlog float64
	pauses  float64 // until the server is ready for another request
}

func (l *line) outlook(now time.Time, typical float64) outlook {
	pace := l.pace
	if len(l.pipeline) == 0 {
		pace.restart(now, l.rtt())
	}
	o := outlook{
		forecast: pace.forecast(l.rtt(), cmp.Or(l.destination.Rate, typical)),
		latency:  l.latency().Seconds(),
		backlog:  float64(l.backlog),
		pauses:   l.thought.Sub(now).Seconds(),
	}
	if len(l.pipeline) == 0 {
		o.start = o.latency
		return o
	}
	if head := l.pipeline[0]; !head.answered {
		o.start = max(0, head.sent.Add(l.latency()).Sub(now).Seconds())
	}
	// The longer a line has been silent without a reason, the longer it is likely to stay so.
	explained := 1.5*o.latency + 4*packet/o.rate + 0.01
	o.start += 3 * max(0, now.Sub(l.heard).Seconds()-explained)
	return o
}

// reach is when the first n bytes of the backlog will have come.
func (o outlook) reach(n float64) float64 { return o.start + o.timeFor(n) }

// due is when n more bytes would have come, if they were asked for now.
func (o outlook) due(n float64) float64 {
	all := o.reach(o.backlog + n)
	return max(all+max(0, o.latency-o.reach(o.backlog)), o.latency+o.pauses)
}

// spare is how many more bytes it could deliver in that time.
func (o outlook) spare(secs float64) float64 {
	secs -= o.start + max(0, o.latency-o.reach(o.backlog))
	return max(0, o.bytesIn(max(0, secs))-o.backlog)
}

func (l *line) push(now time.Time, t *transfer) {
	if len(l.pipeline) == 0 {
		l.pace.restart(now, l.rtt())
		l.heard, l.sampled, t.first = now, now, true
	}
	if l.thought.Before(now) {
		l.thought = now
	}
	l.thought, l.pipeline = l.thought.Add(l.think), append(l.pipeline, t)
	l.backlog += t.remaining().Len()
}

func (l *line) pull(t *transfer) {
	i := slices.Index(l.pipeline, t)
	l.pipeline = slices.Delete(l.pipeline, i, i+1)
	l.backlog -= t.remaining().Len()
	l.lastSize = t.bytes.Len()
}

// paused takes the silence before an answer whose request has had time to arrive. Behind a large
// answer the server's pause is hidden, and a silence that is longer than a lone request's is a lost packet.
func (l *line) paused(silence time.Duration) {
	if l.lastSize < initialWindow {
		l.think += (min(silence, l.latency()-l.rtt()+time.Millisecond) - l.think) / 8
	}
}

// alive notes a sign of life, and how long a silence it ended.
func (l *line) alive(now time.Time) {
	l.gap = max(now.Sub(l.heard), l.gap-l.gap/64)
	l.heard, l.destination.Heard = now, now
}

// sample scores the destination now and then, once the line is past slow start.
// On a full link it gets only its share, which says that it can do at least that.
func (l *line) sample(now time.Time, linkFull bool, k *tuning.Constants) {
	past := !l.pace.ramping && l.pace.run >= k.SampleBytes || l.pace.run >= k.MaxChunk
	if past && now.Sub(l.sampled) >= max(4*l.rtt(), 100*time.Millisecond) {
		l.sampled = now
		if rate := l.pace.meter.rate(); !linkFull || rate > l.destination.Rate {
			l.destination.Sampled(rate)
		}
	}
}
