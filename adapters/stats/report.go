// Package stats sums up the wide events, in constant memory, as one screen of text or as JSON.
package stats

import (
	"time"

	"aptriever/domain/event"
)

// A Report is what a stretch of events comes to. Its JSON is the output of `aptriever stats --json`.
type Report struct {
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	Events  int64     `json:"events"`
	Skipped int       `json:"skipped_lines"` // for whoever read the events to set

	Requests   Requests   `json:"requests"`
	Racing     Racing     `json:"racing"`
	Duplicates Duplicates `json:"duplicates"`
	Prefetch   Prefetch   `json:"prefetch"`
	Seating    []Rule     `json:"seating"`
	Seats      []Seats    `json:"seats"`
	Slowest    []Mirror   `json:"slowest_mirrors"`
	Lagging    []Mirror   `json:"lagging_mirrors"`
}

// Requests are the answers to clients.
type Requests struct {
	Total     int64   `json:"total"`
	Failed    int64   `json:"failed"`
	Cacheable int64   `json:"cacheable"` // of those that succeeded
	Hits      int64   `json:"hits"`      // of those, the ones that cost no download of their own
	HitRate   float64 `json:"hit_rate"`
	Served    int64   `json:"served_bytes"`
	Saved     int64   `json:"saved_bytes"`
}

// Racing is what downloading from several mirrors cost and brought. Only Failed counts unfinished fills.
type Racing struct {
	Fills    int64   `json:"fills"`
	Failed   int64   `json:"failed"`
	Bytes    int64   `json:"bytes"`
	Extra    int64   `json:"extra_bytes"` // received beyond the files' sizes
	Overhead float64 `json:"overhead"`
	Split    int64   `json:"split_fills"` // those that came from several endpoints
	Gain     float64 `json:"gain"`        // of those: their bytes over what each one's best endpoint gave
}

// Duplicates are second requests for bytes that were late.
type Duplicates struct {
	Sent   int64        `json:"sent"`
	Paid   int64        `json:"paid"` // those that saved time
	Saved  event.Millis `json:"saved_ms"`
	Wasted int64        `json:"wasted_bytes"`
}

// Prefetch compares the files fetched ahead with those that a client then asked for.
type Prefetch struct {
	Files     int64 `json:"files"`
	Bytes     int64 `json:"bytes"`
	Used      int64 `json:"used_files"`
	UsedBytes int64 `json:"used_bytes"`
}

// A Rule is a reason to seat an endpoint, and what those seated for it did.
type Rule struct {
	Name   string `json:"rule"`
	Parts  int64  `json:"parts"` // one for each endpoint of each fill
	Bytes  int64  `json:"bytes"`
	Errors int64  `json:"errors"`
}

// Seats is the throughput with some number of seats.
type Seats struct {
	Least int     `json:"least"`
	Most  int     `json:"most"`
	Fills int64   `json:"fills"`
	Bytes int64   `json:"bytes"`
	Rate  float64 `json:"rate"` // weighted by size, as a small file says little about speed
}

// A Mirror is one host's record.
type Mirror struct {
	Host     string       `json:"host"`
	Rate     float64      `json:"rate"` // its latest score
	TTFB     event.Millis `json:"ttfb_ms"`
	Bytes    int64        `json:"bytes"`
	Errors   int64        `json:"errors"`
	Compared int64        `json:"compared"` // times that its release's date was seen
	Behind   int64        `json:"behind"`
	WorstLag float64      `json:"worst_lag_s"`
}
