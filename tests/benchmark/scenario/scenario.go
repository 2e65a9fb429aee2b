// Package scenario describes the networks and workloads that aptriever is measured on.
package scenario

import "time"

// A Scenario is one site's link, the mirrors behind it, and the work apt does.
type Scenario struct {
	Name     string `json:"-"` // its file's name, without ".json"
	About    string
	Link     Link
	Mirrors  []Mirror // the first is the one a stock apt is configured with
	Best     int      // index of the best single mirror, in hindsight
	World    *World   // if set, Mirrors and Best are drawn from it
	Work     Work
	LimitSec float64 `json:"limit_sec"` // one command's time limit; default 180
}

// A Mirror is one server and the path to it.
type Mirror struct {
	RTT      float64 // milliseconds
	Mbit     float64 // path capacity, shared by all connections
	Think    float64 // milliseconds spent on each request before answering
	Fault    Fault
	AfterMB  float64 `json:"after_mb"`  // once it has sent this much ...
	ThenMbit float64 `json:"then_mbit"` // ... its path narrows to this

	// Only a World sets the rest.
	Host     string   `json:"-"` // several mirrors may be the addresses of one host
	Twin     string   `json:"-"` // an alias of Host, which the lists take for another mirror
	IPv6     bool     `json:"-"` // besides IPv4
	Trees    []string `json:"-"` // its top folders
	Listed   bool     `json:"-"` // in the distributions' lists
	Country  Country  `json:"-"`
	Declared float64  `json:"-"` // the Mbit that a list claims for it
}

// A Fault is the way in which a mirror misbehaves.
type Fault string

// The faults.
const (
	Healthy  Fault = ""
	Dead     Fault = "dead"      // answers no packet
	Portal   Fault = "portal"    // answers everything with 200 and a web page
	Corrupt  Fault = "corrupt"   // right lengths, one wrong byte in every 64 KiB of indexes and packages
	Stall    Fault = "stall"     // stops after 32 KiB of a package and keeps the connection open
	Cut      Fault = "cut"       // closes the connection after 100 KiB of a package
	Gaps     Fault = "gaps"      // lacks a third of the packages
	NoRanges Fault = "no-ranges" // ignores Range
	Busy     Fault = "busy"      // answers 503 to every other request
	OneShot  Fault = "one-shot"  // closes the connection after each answer

	// Only a trial asks for this.
	Signing Fault = "signing" // redirects every request to a signed URL on the same host

	// Only a World has these.
	Gone    Fault = "gone"    // its name does not exist
	Lagging Fault = "lagging" // serves the releases of two days ago
	Foreign Fault = "foreign" // has every architecture but amd64
	Private Fault = "private" // its name leads to a private address
	Lure    Fault = "lure"    // redirects to a private address
)

// faults are those that a file may name.
var faults = []Fault{Healthy, Dead, Portal, Corrupt, Stall, Cut, Gaps, NoRanges, Busy, OneShot}

// Work is what the client has installed and what it asks for.
// Its JSON encoding names a saved job in the corpus, so a change here orphans those.
type Work struct {
	Installed  []string // on top of the base system
	Outdated   int      // every n-th installed package, and each one named, is one version behind
	Install    []string // empty: full-upgrade
	Recommends bool
	Lean       bool // only bookworm/main's Packages, for very slow links

	Generated Generated `json:",omitzero"` // in place of Debian's packages and all of the above but Lean
}

// Generated is a made-up repository, all of which the client installs.
// It is for links on which Debian's index alone would take half an hour.
type Generated struct {
	Packages int
	KB       int // the average size
}

// payloadShare is what a full Ethernet packet has left after IP, TCP and timestamps.
const payloadShare = 1448.0 / 1500

// Goodput is the most payload bytes a second that the link and the honest mirrors allow.
func (s *Scenario) Goodput() float64 {
	var mbit float64
	for _, m := range s.Mirrors {
		if m.Fault == Healthy || m.Fault == NoRanges {
			mbit += m.Mbit
		}
	}
	return min(mbit, s.Link.Mbit*float64(max(s.Link.Providers, 1))) * 1e6 / 8 * payloadShare
}

// MbitAfter is the path's capacity once it has carried so many bytes.
func (m Mirror) MbitAfter(bytes float64) float64 {
	if m.AfterMB > 0 && bytes > m.AfterMB*1e6 {
		return m.ThenMbit
	}
	return m.Mbit
}

// Milliseconds converts a scenario's unit of delay.
func Milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }
