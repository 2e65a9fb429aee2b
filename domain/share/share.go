// Package share decides when a fleet's bucket is worth asking, so that a slow or dead one costs only sharing.
package share

import "time"

const (
	// Width is how many files come from the bucket at once: enough to hide its delay on small ones.
	Width = 32
	// Patience is how long a bucket may be silent, several times what a healthy one takes. Clients lose it once in an outage.
	Patience = time.Second
	// Lag is how long a node goes by its own last word on a release. After that, a client may have had a newer one from another node.
	Lag = 500 * time.Millisecond
	// leastRate, in bytes a second over all files, is what even a few modest mirrors would beat.
	leastRate = 4e6

	firstRest   = 2 * time.Second
	longestRest = 2 * time.Minute
)

// Deadline gives when to give up on a file, after so many more bytes of it have come while it shared the bucket with others.
// A trickle earns too little time to keep up, and a burst no credit for a later silence.
func Deadline(now, deadline time.Time, bytes, others int) time.Time {
	earned := time.Duration(float64(bytes*(others+1)) / leastRate * float64(time.Second))
	return now.Add(min(deadline.Sub(now)+earned, Patience))
}

// UploadTime bounds the upload of a file, which no client waits for.
func UploadTime(size int64) time.Duration {
	const slowest = 100e3
	return time.Minute + time.Duration(size/slowest)*time.Second
}

// Health is what is known of a bucket. The zero value is up.
type Health struct {
	down bool
	rest time.Duration
}

// Up reports whether clients may be made to wait for the bucket.
func (h *Health) Up() bool { return !h.down }

// Failed takes a failure. It reports whether that begins an outage, which lasts until Answered.
func (h *Health) Failed() (begins bool) {
	begins, h.down = !h.down, true
	return begins
}

// Rest gives the pause before the next probe. It grows until a file has come, as a slow bucket passes every probe.
func (h *Health) Rest() time.Duration {
	h.rest = min(max(2*h.rest, firstRest), longestRest)
	return h.rest
}

// Answered takes a probe's success.
func (h *Health) Answered() { h.down = false }

// Delivered takes a whole file.
func (h *Health) Delivered() {
	if !h.down {
		h.rest = 0
	}
}
