package pool

import (
	"cmp"
	"net/netip"
	"time"

	"aptriever/domain/tuning"
)

// A Place identifies a destination. Two names on one address are different places.
type Place struct {
	Host   string     `json:"host"` // with the port, if the URL spells one
	Addr   netip.Addr `json:"address,omitzero"`
	Egress netip.Addr `json:"egress,omitzero"`
}

// A Destination is one server as reached from one of this machine's addresses. All archives share it.
type Destination struct {
	Place

	Rate float64       // bytes a second past slow start; 0: no sample
	RTT  time.Duration // of its last handshake; 0: never dialled

	IgnoresRanges bool
	Serial        bool // it closes after each answer, or mixes up pipelined ones
	Proven        bool // it has had a part in a verified file

	Heard        time.Time // when it last sent anything
	Failures     int       // answers in a row that failed
	DialFailures int       // dials in a row that failed through no fault of the link
	DialFailed   time.Time
	DialFailure  Failure
	RestUntil    time.Time // not even a request with nobody else to ask goes out sooner

	BenchedUntil time.Time
	BenchReason  Failure
	benches      int // in a row

	users int // endpoints
}

// Benched reports whether d is to be asked only when there is nobody else.
func (d *Destination) Benched(now time.Time) bool { return now.Before(d.BenchedUntil) }

// WholeFiles reports whether cutting a file into chunks would cost more here than it gains.
func (d *Destination) WholeFiles() bool { return d.IgnoresRanges || d.Serial }

// Connected records a handshake.
func (d *Destination) Connected(now time.Time, rtt time.Duration) {
	d.Heard, d.DialFailures, d.RTT = now, 0, max(rtt, time.Microsecond)
}

// Succeeded records a complete answer. It ends a bench, unless that is for lying: a liar answers promptly too.
func (d *Destination) Succeeded() {
	d.Failures = 0
	if d.BenchReason.Cause != Wrong {
		d.BenchedUntil, d.BenchReason, d.benches = time.Time{}, Failure{}, 0
	}
}

// Failed records a failed answer. It leads to a bench only if the link is known not to be the cause.
func (d *Destination) Failed(now time.Time, f Failure, blame bool, k *tuning.Constants) {
	d.Failures++
	d.rest(now, d.Failures, min(f.RetryAfter, k.Patience))
	if f.RetryAfter > 0 {
		d.bench(now.Add(min(f.RetryAfter, k.LongBench)), f)
	} else if blame && d.Failures >= k.Strikes {
		d.benchAgain(now, f, k)
	}
}

// Unreachable records a failed dial, on the same terms as Failed.
func (d *Destination) Unreachable(now time.Time, f Failure, blame bool, k *tuning.Constants) {
	d.DialFailures++
	if f.Cause == Forbidden {
		d.DialFailures = max(d.DialFailures, k.Strikes) // asking again changes nothing
	}
	d.DialFailed, d.DialFailure = now, f
	d.rest(now, d.DialFailures, 0)
	if blame && d.DialFailures >= k.Strikes {
		d.benchAgain(now, f, k)
	}
}

// rest spaces out the retries to a server in trouble. The first is immediate.
func (d *Destination) rest(now time.Time, failures int, asked time.Duration) {
	const step, most = 100 * time.Millisecond, 5
	d.RestUntil = now.Add(max(asked, step*time.Duration(min(failures-1, most))))
}

func (d *Destination) benchAgain(now time.Time, f Failure, k *tuning.Constants) {
	if !d.Benched(now) {
		d.bench(now.Add(min(k.Bench<<min(d.benches, 10), k.LongBench)), f)
		d.benches++
	}
}

func (d *Destination) bench(until time.Time, reason Failure) {
	if until.After(d.BenchedUntil) {
		d.BenchedUntil, d.BenchReason = until, reason
	}
}

// Sampled records a throughput. A fall counts for less than a rise, as a full link lowers every mirror's share.
func (d *Destination) Sampled(rate float64) {
	switch {
	case d.Rate == 0:
		d.Rate = rate
	case rate > d.Rate:
		d.Rate += (rate - d.Rate) / 2
	default:
		d.Rate += (rate - d.Rate) / 4
	}
}

// Trouble says why d cannot be asked now. It is never success.
func (d *Destination) Trouble() Failure {
	if d.DialFailures > 0 {
		return cmp.Or(d.DialFailure, Failf(Refused, "cannot be reached"))
	}
	return cmp.Or(d.BenchReason, Failure{Cause: Busy, Detail: "has asked to be left alone for a while"})
}

// Addresses gives the place's address and egress address as text, empty where there is none.
func (p Place) Addresses() (addr, egress string) {
	a, _ := p.Addr.MarshalText()
	e, _ := p.Egress.MarshalText()
	return string(a), string(e)
}
