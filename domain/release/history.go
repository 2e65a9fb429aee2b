package release

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/route"
	"aptriever/domain/tuning"
)

const (
	// generations is how many bodies of one path are kept, for clients that hold older lists.
	generations = 4
	// skew is how far ahead of this machine's clock an honest date may be.
	skew = 10 * time.Minute
)

// A Trust is a keyring's verdict on a body.
type Trust string

// The verdicts.
const (
	Unchecked  Trust = "unchecked" // there is no keyring
	Verified   Trust = "verified"
	UnknownKey Trust = "unknown-key"
)

// A Body is one release file, whoever served it.
type Body struct {
	File      []byte    `json:"file"`
	Signature []byte    `json:"signature,omitempty"` // a Release's Release.gpg
	Trust     Trust     `json:"trust"`
	Modified  time.Time `json:"modified"` // what clients are told: no two bodies of a path share it

	Digest   digest.Digest `json:"-"`
	*Release `json:"-"`    // nil: it does not parse
	fault    error         // and why
}

// NewBody parses a release file. A body that does not parse is given with the error.
func NewBody(file, signature []byte, trust Trust) (*Body, error) {
	b := &Body{File: file, Signature: signature, Trust: trust}
	return b, b.Load()
}

// Load works out what a stored body leaves out.
func (b *Body) Load() error {
	b.Digest = digest.SHA256.Of(slices.Concat(b.File, b.Signature))
	b.Release, b.fault = Parse(b.File)
	return b.fault
}

// A History is what is known of one release path.
type History struct {
	Path      route.Path `json:"path"`
	Bodies    []*Body    `json:"bodies"` // the one held first
	Watermark time.Time  `json:"watermark,omitzero"`
	Confirmed time.Time  `json:"confirmed,omitzero"` // when the last election that heard a mirror began

	Reference *pool.Endpoint `json:"-"` // the last winner
	Decided   time.Time      `json:"-"` // when the last election ended, however
}

// Held gives the release that clients are served, or nil.
func (h *History) Held() *Body {
	if len(h.Bodies) == 0 {
		return nil
	}
	return h.Bodies[0]
}

// Forget drops the releases and the watermark.
func (h *History) Forget() { h.Bodies, h.Watermark = nil, time.Time{} }

// Body finds a body that is still known.
func (h *History) Body(d digest.Digest) *Body {
	if i := slices.IndexFunc(h.Bodies, func(b *Body) bool { return b.Digest == d }); i >= 0 {
		return h.Bodies[i]
	}
	return nil
}

// withHead finds the known body that has this size and begins with these bytes, its date among them.
func (h *History) withHead(head []byte, size int64) *Body {
	for _, b := range h.Bodies {
		if int64(len(b.File)) == size && bytes.HasPrefix(b.File, head) {
			return b
		}
	}
	return nil
}

// hold makes b the release that is served, and gives the copy that is kept.
func (h *History) hold(now time.Time, b *Body) *Body {
	if known := h.Body(b.Digest); known != nil {
		b = known
	} else {
		b.Modified = h.unusedTime(now, b.Date)
	}
	others := slices.DeleteFunc(slices.Clone(h.Bodies), func(other *Body) bool { return other == b })
	kept := generations - 1
	if IsAlpine(h.Path) {
		kept = 1 // they are large, and its mirrors keep no old packages
	}
	h.Bodies = append([]*Body{b}, others[:min(len(others), kept)]...)
	if !future(now, b.Date) && b.Date.After(h.Watermark) {
		h.Watermark = b.Date
	}
	return b
}

// unusedTime gives a new body its Last-Modified. Its date serves, so that all daemons
// agree on it, unless the archive published twice under one date.
func (h *History) unusedTime(now, date time.Time) time.Time {
	modified := cmp.Or(date, now.UTC().Truncate(time.Second))
	for _, b := range h.Bodies {
		if !b.Modified.Before(modified) && (b.Date.Equal(date) || b.Modified.Sub(modified) < time.Minute) {
			modified = b.Modified.Add(time.Second)
		}
	}
	return modified
}

func future(now, date time.Time) bool { return date.After(now.Add(skew)) }

// Reusable reports whether the last election answers a request too: one that allows this age, on a connection
// whose first request came at that time. A proxy's connection outlasts many updates, so that counts only for a while.
func (h *History) Reusable(now time.Time, maxAge time.Duration, connected time.Time) bool {
	const oneUpdate = time.Minute
	age := now.Sub(h.Confirmed)
	return h.Held() != nil && (age < maxAge || !h.Confirmed.Before(connected) && age < oneUpdate)
}

// Stale gives the release to serve when no mirror can be reached, or nil.
func (h *History) Stale(now time.Time, k *tuning.Constants) *Body {
	if held := h.Held(); held != nil && !held.Expired(now) && now.Sub(h.Confirmed) <= k.Freshness {
		return held
	}
	return nil
}
