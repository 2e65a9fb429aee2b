// Package status describes a running daemon, for its page, its metrics and its health check.
package status

import (
	"time"

	"aptriever/domain/event"
)

// A Version is that of the program.
type Version string

// A Snapshot is the daemon at one moment. Its counters count from Started.
// It names an on-demand origin by its host alone, as some vendors put a token in the path.
type Snapshot struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
	Started time.Time `json:"started"`
	Mode    string    `json:"mode"` // laptop or lan
	Offline bool      `json:"offline"`

	Totals   Totals `json:"totals"`
	Yours    Totals `json:"yours"`          // of the address that asks
	Received int64  `json:"received_bytes"` // from all mirrors

	Archives []Archive `json:"archives"`
	Fills    []Fill    `json:"fills"` // the first few of those under way
	Queued   int       `json:"queued_fills"`
	Space    Space     `json:"space"`
	Replicas []Replica `json:"replicas"`
	Checks   []Check   `json:"checks"`
}

// Totals count answers to clients.
type Totals struct {
	Requests map[event.Cache]int64 `json:"requests"` // that succeeded
	Failed   int64                 `json:"failed"`
	Served   int64                 `json:"served_bytes"`
	Saved    int64                 `json:"saved_bytes"` // of Served, those that cost no download of their own
}

// An Archive is a mirror set and its best endpoints.
type Archive struct {
	Name      string     `json:"name"`
	OnDemand  bool       `json:"on_demand"` // Name is a host, which a client chose
	Mirrors   int        `json:"mirrors"`
	SlowLink  bool       `json:"slow_link"`
	Received  int64      `json:"received_bytes"`
	Endpoints []Endpoint `json:"endpoints"` // best first; of a large pool, the best, the busy and some benched
}

// An Endpoint is one line of a ranking.
type Endpoint struct {
	Mirror       string       `json:"mirror"`
	Address      string       `json:"address,omitempty"`
	Egress       string       `json:"egress,omitempty"`
	TTFB         event.Millis `json:"ttfb_ms,omitempty"`
	Rate         float64      `json:"rate,omitempty"` // its score, in bytes a second
	Received     int64        `json:"received_bytes"`
	Lag          float64      `json:"lag_s,omitempty"`
	Verdict      string       `json:"verdict"` // fresh, laggard or unknown
	BenchedUntil time.Time    `json:"benched_until,omitzero"`
	Trouble      string       `json:"trouble,omitempty"` // why it is benched, or cannot be reached
}

// A Fill is a download under way.
type Fill struct {
	Archive string `json:"archive"`
	Name    string `json:"name,omitempty"` // none for an on-demand origin's
	Size    int64  `json:"size"`
	Have    int64  `json:"have"`
}

// Space is the store and its file system, in bytes.
type Space struct {
	Files    int64 `json:"files"`
	Used     int64 `json:"used_bytes"`
	Limit    int64 `json:"limit_bytes"`
	Squeezed bool  `json:"squeezed"` // something else fills the disk, and lowers the limit
	DiskSize int64 `json:"disk_bytes"`
	DiskFree int64 `json:"disk_free_bytes"`
}

// A Replica is a tree that the daemon keeps.
type Replica struct {
	Name     string    `json:"name"`
	Kind     string    `json:"kind"`
	Running  bool      `json:"running"`
	LastGood time.Time `json:"last_good,omitzero"`
	Files    int64     `json:"files"`
	Bytes    int64     `json:"bytes"`
	Trouble  string    `json:"trouble,omitempty"`

	Interval time.Duration `json:"-"` // between its runs
}

// A Level is how well something is.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "fail"
)

// A Check is one finding of the health check.
type Check struct {
	Name   string `json:"name"` // free_disk, stale_data or shared_store
	Level  Level  `json:"status"`
	Detail string `json:"detail"`
}
