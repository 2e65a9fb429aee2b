package schedule

import (
	"cmp"
	"slices"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
)

// reportedTransfers bounds a fill's row. Past it only duplicates and failures are listed, up to twice as many.
const reportedTransfers = 64

// A report gathers a file's wide event.
type report struct {
	event.Fill
	endpoints []*pool.Endpoint // in the order of Fill.Endpoints
}

// share gives the index of an endpoint's part.
func (r *report) share(e *pool.Endpoint, reason string) int {
	if i := slices.Index(r.endpoints, e); i >= 0 {
		return i
	}
	share := event.Share{Mirror: e.Mirror.Shown(), Seated: reason, TTFB: event.MillisOf(e.Distance()), Rate: float64(int64(e.Rate))}
	share.Address, _ = e.Addresses()
	r.endpoints, r.Endpoints = append(r.endpoints, e), append(r.Endpoints, share)
	return len(r.endpoints) - 1
}

func (r *report) received(e *pool.Endpoint, bytes int64) {
	r.Received += bytes
	r.Endpoints[r.share(e, "")].Bytes += bytes
}

func (r *report) failed(e *pool.Endpoint, cause pool.Cause) {
	share := &r.Endpoints[r.share(e, "")]
	if share.Errors == nil {
		share.Errors = map[string]int{}
	}
	share.Errors[string(cause)]++
}

func (r *report) ended(t *transfer, now time.Time, outcome pool.Failure) {
	if outcome.Failed() && outcome.Cause != pool.Withdrawn {
		r.failed(t.endpoint, outcome.Cause)
	}
	row := event.Transfer{
		Endpoint: r.share(t.endpoint, ""), Role: "chunk", Range: t.bytes,
		Sent: event.MillisOf(t.sent.Sub(t.file.since)), Ended: event.MillisOf(now.Sub(t.file.since)),
		Outcome: cmp.Or(string(outcome.Cause), string(event.OK)), Wasted: t.at - t.bytes.From - t.kept,
	}
	limit := reportedTransfers
	if !t.rescues.IsZero() {
		row.Role = "duplicate"
		if t.kept > 0 {
			row.Saved = event.MillisOf(max(0, t.rescues.Sub(now)))
		}
	}
	if outcome.Failed() || !t.rescues.IsZero() {
		limit *= 2
	}
	if len(r.Transfers) < limit {
		r.Transfers = append(r.Transfers, row)
	}
}

func (f *file) closeReport(now time.Time, failure pool.Failure) *event.Fill {
	r := &f.report
	for _, t := range f.transfers {
		var outcome pool.Failure
		if !t.remaining().Empty() {
			outcome.Cause = pool.Withdrawn
		}
		r.ended(t, now, outcome)
	}
	r.Kind, r.Time, r.Duration = event.KindFill, f.since, event.MillisOf(now.Sub(f.since))
	r.Size, r.Seats, r.Rate = f.size, len(f.crew.seats), float64(int64(f.crew.meter.rate()))
	r.Outcome, r.Reason = failure.Outcome(), failure.Detail
	var most int64
	for _, share := range r.Endpoints {
		most = max(most, share.Bytes)
	}
	if most > 0 {
		r.Gain = float64(f.size*100/most) / 100
	}
	row := r.Fill
	return &row
}
