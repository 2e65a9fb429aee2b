// Package event defines the wide events: one row for each request, fill, election, recheck, sweep and sync.
package event

import (
	"time"

	"aptriever/domain/span"
)

// A Kind tells rows apart.
type Kind string

// The kinds.
const (
	KindRequest  Kind = "request"
	KindFill     Kind = "fill"
	KindElection Kind = "election"
	KindRecheck  Kind = "recheck"
	KindSweep    Kind = "sweep"
	KindSync     Kind = "sync"
)

// An Outcome is how the thing that a row describes ended.
type Outcome string

// The outcomes.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "failed"
	Abandoned Outcome = "abandoned"
)

// An Event is a pointer to one of the row types.
type Event interface{ Head() *Common }

// Common is what every row has.
type Common struct {
	Kind     Kind      `json:"kind"`
	Time     time.Time `json:"time"`
	Version  string    `json:"version"`
	Network  string    `json:"network,omitempty"`
	Archive  string    `json:"archive,omitempty"`
	Path     string    `json:"path,omitempty"`
	Duration Millis    `json:"duration_ms"`
	Outcome  Outcome   `json:"outcome"`
	Reason   string    `json:"reason,omitempty"`
}

// Head gives c itself.
func (c *Common) Head() *Common { return c }

// Millis is a duration in milliseconds.
type Millis float64

// MillisOf converts d, to the microsecond.
func MillisOf(d time.Duration) Millis { return Millis(d.Microseconds()) / 1000 }

// Cache says where a request's answer came from.
type Cache string

// The sources of an answer.
const (
	Hit    Cache = "hit"
	Miss   Cache = "miss"
	Tail   Cache = "tail"   // joined a fill or an election
	Reuse  Cache = "reuse"  // a finished election
	Stale  Cache = "stale"  // the stored copy, as no mirror could confirm it
	Bypass Cache = "bypass" // not cacheable
)

// A Request is one answer to a client.
type Request struct {
	Common
	Client     string `json:"client"`
	UserAgent  string `json:"user_agent,omitempty"`
	Method     string `json:"method"`
	Status     int    `json:"status"` // 0: the client left
	Bytes      int64  `json:"bytes"`
	Cache      Cache  `json:"cache,omitempty"`
	Prefetched bool   `json:"prefetched,omitempty"` // the first request for a file that was fetched ahead of it
}

// A Fill is the download of one file.
type Fill struct {
	Common
	Size      int64      `json:"size"`
	Received  int64      `json:"received"`
	Shared    int64      `json:"shared,omitempty"` // bytes from the fleet's bucket
	Prefetch  bool       `json:"prefetch,omitempty"`
	Gain      float64    `json:"racing_gain,omitempty"`
	Seats     int        `json:"seats,omitempty"`
	Rate      float64    `json:"link_rate,omitempty"`
	Endpoints []Share    `json:"endpoints,omitempty"`
	Transfers []Transfer `json:"transfers,omitempty"`
}

// A Share is one endpoint's part in a fill.
type Share struct {
	Mirror  string         `json:"mirror"`
	Address string         `json:"address,omitempty"`
	Seated  string         `json:"seated"`
	TTFB    Millis         `json:"ttfb_ms,omitempty"`
	Rate    float64        `json:"rate,omitempty"`
	Bytes   int64          `json:"bytes"`
	Errors  map[string]int `json:"errors,omitempty"`
}

// A Transfer is one request of a fill. Its times count from the start of the fill.
type Transfer struct {
	Endpoint int       `json:"endpoint"` // index into the fill's endpoints
	Role     string    `json:"role"`
	Range    span.Span `json:"range"`
	Sent     Millis    `json:"sent_ms"`
	Ended    Millis    `json:"ended_ms"`
	Outcome  string    `json:"outcome"`
	Wasted   int64     `json:"wasted,omitempty"`
	Saved    Millis    `json:"saved_ms,omitempty"`
}

// A Poll is an election, a recheck or a sweep: what several endpoints said of one release.
type Poll struct {
	Common
	Observations []Observation `json:"endpoints"`
}

// An Observation is one endpoint's answer in a Poll.
type Observation struct {
	Mirror  string            `json:"mirror"`
	Address string            `json:"address,omitempty"`
	Egress  string            `json:"egress,omitempty"`
	Outcome string            `json:"outcome"`
	TTFB    Millis            `json:"ttfb_ms,omitempty"`
	Date    time.Time         `json:"date,omitzero"`
	Lag     float64           `json:"lag_s,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// A Sync is one run of a replica.
type Sync struct {
	Common
	Tally
}

// A Tally sums up a run, in files.
type Tally struct {
	New      int64 `json:"new"`
	Changed  int64 `json:"changed"`
	Current  int64 `json:"current"`
	Removed  int64 `json:"removed"`
	Obsolete int64 `json:"obsolete"`
	Failed   int64 `json:"failed"`
	Bytes    int64 `json:"bytes"` // of the new, changed and current files
	Received int64 `json:"received_bytes"`
}
