package pool

import (
	"cmp"
	"strings"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/tuning"
)

// An Endpoint is a mirror at one of its addresses, as reached from one egress address.
type Endpoint struct {
	*Destination
	Mirror *Mirror
	Learned
	Received int64 // bytes, since the daemon started

	misses map[string]int // by architecture: 404s since its last file
}

// Learned is what is known of an endpoint apart from its destination.
type Learned struct {
	TTFB     time.Duration          `json:"ttfb_ns,omitempty"`
	Probed   time.Time              `json:"probed,omitzero"`
	Releases map[string]Observation `json:"releases,omitempty"` // by release path
	Lacking  map[string]time.Time   `json:"lacking,omitempty"`  // by architecture: since when
}

// An Observation is what an endpoint last said of a release path: its lag, and its release memory.
type Observation struct {
	At        time.Time     `json:"at"`
	Lag       time.Duration `json:"lag_ns,omitempty"`
	Missing   bool          `json:"missing,omitempty"` // the lag stands for a 404, which says nothing of other paths
	Body      digest.Digest `json:"body,omitzero"`
	Validator Validator     `json:"validator,omitzero"`
}

// A Validator lets a mirror confirm a file without sending it.
type Validator struct {
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
}

// Strong gives the part of v that If-Range accepts, or "".
func (v Validator) Strong() string {
	if strings.HasPrefix(v.ETag, "W/") {
		return "" // the server has said that the bytes may differ, so its date will not do either
	}
	return cmp.Or(v.ETag, v.Modified)
}

// A Verdict says whether an endpoint keeps up with its archive.
type Verdict string

// The laggard verdicts.
const (
	Unknown Verdict = "unknown"
	Fresh   Verdict = "fresh"
	Laggard Verdict = "laggard"
)

// Observe records an answer for a release path.
func (e *Endpoint) Observe(path string, o Observation) {
	if e.Releases == nil {
		e.Releases = map[string]Observation{}
	}
	e.Releases[path] = o
}

// Latest gives the observation of a path, or else the newest of any other, if there is one.
func (l *Learned) Latest(path string) Observation {
	o, ok := l.Releases[path]
	if ok {
		return o
	}
	for _, sibling := range l.Releases {
		if !sibling.Missing && (sibling.At.After(o.At) || sibling.At.Equal(o.At) && sibling.Lag > o.Lag) {
			o = sibling
		}
	}
	return o
}

// Verdict judges e for a release path; "" asks about the archive as a whole.
func (e *Endpoint) Verdict(now time.Time, path string, k *tuning.Constants) Verdict {
	switch o := e.Latest(path); {
	case now.Sub(o.At) > k.ObservationLife:
		return Unknown
	case o.Lag > k.Freshness:
		return Laggard
	}
	return Fresh
}

// Timed records a time to first byte.
func (e *Endpoint) Timed(ttfb time.Duration) {
	if e.TTFB == 0 {
		e.TTFB = ttfb
	}
	e.TTFB += (ttfb - e.TTFB) / 3
}

// Distance is the best estimate of the time to first byte, or 0 if there is none.
func (e *Endpoint) Distance() time.Duration {
	if e.TTFB > 0 {
		return e.TTFB
	}
	return e.RTT
}

// Missed records a 404 for a listed file. A few in a row of one architecture mark a partial
// mirror, unless the endpoint is behind, which explains them.
func (e *Endpoint) Missed(now time.Time, arch string, k *tuning.Constants) {
	if arch == "" || e.Latest("").Lag > 0 {
		return
	}
	if e.misses == nil {
		e.misses = map[string]int{}
	}
	if e.misses[arch]++; e.misses[arch] < 2*k.Strikes {
		return
	}
	if e.Lacking == nil {
		e.Lacking = map[string]time.Time{}
	}
	e.Lacking[arch] = now
}

// Delivered records that e has a file of an architecture.
func (e *Endpoint) Delivered(arch string) {
	delete(e.misses, arch)
	delete(e.Lacking, arch)
}

// Healthy reports whether e is expected to deliver the files of an architecture; "" is any.
func (e *Endpoint) Healthy(now time.Time, arch string, k *tuning.Constants) bool {
	if since, ok := e.Lacking[arch]; ok && now.Sub(since) < k.ObservationLife {
		return false
	}
	return !e.Benched(now) && e.Mirror.Carries(arch)
}

// Reachable reports whether e is worth a seat as far as its dials go. The operator's mirrors are tried
// again after a while, and a pool's strangers when a sweep finds them back.
func (e *Endpoint) Reachable(now time.Time, k *tuning.Constants) bool {
	return e.DialFailures == 0 || e.Mirror.Official() && now.Sub(e.DialFailed) > min(k.Bench<<min(e.DialFailures-1, 10), k.LongBench)
}
