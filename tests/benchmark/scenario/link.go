package scenario

import (
	"errors"
	"fmt"
	"time"
)

// MaxProviders is the most IPv6 providers that a site can have.
const MaxProviders = 3

// A Link is the site's access link. Its times are seconds from the start of a run.
type Link struct {
	Quality
	Changes     []Change // in order
	OutageEvery float64  `json:"outage_every"` // seconds between dropouts
	OutageFor   float64  `json:"outage_for"`   // seconds that each lasts
	Cuts        []Outage // dropouts that come only once

	// Providers of IPv6. Each gives the site an address, and a link like this one of its own.
	// IPv4 takes the first.
	Providers int
}

// Quality is how a link carries packets.
type Quality struct {
	Mbit   float64
	Loss   float64 // share of packets dropped, each way
	Jitter float64 // most milliseconds added to a packet's delay, each way; order is kept
	RTT    float64 // milliseconds added to every round trip
}

// A Change replaces a link's whole quality.
type Change struct {
	At float64
	Quality
}

// An Outage is a time in which no packet passes.
type Outage struct{ At, For float64 }

// At gives the link's quality, this long into a run.
func (l Link) At(elapsed time.Duration) Quality {
	quality := l.Quality
	for _, change := range l.Changes {
		if change.At <= elapsed.Seconds() {
			quality = change.Quality
		}
	}
	return quality
}

// Down reports whether the link is in a dropout, this long into a run.
func (l Link) Down(elapsed time.Duration) bool {
	for _, cut := range l.Cuts {
		if since := elapsed.Seconds() - cut.At; since >= 0 && since < cut.For {
			return true
		}
	}
	if l.OutageEvery == 0 {
		return false
	}
	up := Milliseconds(l.OutageEvery * 1000)
	return elapsed%(up+Milliseconds(l.OutageFor*1000)) > up
}

func (l Link) validate() error {
	switch {
	case min(l.OutageEvery, l.OutageFor) < 0:
		return errors.New("link: outage_every and outage_for must not be negative")
	case l.Providers < 0 || l.Providers > MaxProviders:
		return fmt.Errorf("link: there can be 0 to %d providers", MaxProviders)
	}
	for i, change := range l.Changes {
		if err := change.validate(); err != nil {
			return fmt.Errorf("link: changes[%d]: %w", i, err)
		}
	}
	if err := l.Quality.validate(); err != nil {
		return fmt.Errorf("link: %w", err)
	}
	return nil
}

func (q Quality) validate() error {
	switch {
	case q.Mbit <= 0:
		return errors.New("mbit must be positive")
	case q.Loss < 0 || q.Loss >= 1:
		return errors.New("loss must be at least 0 and below 1")
	case min(q.Jitter, q.RTT) < 0:
		return errors.New("jitter and rtt must not be negative")
	}
	return nil
}
