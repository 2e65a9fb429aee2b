package pool

import (
	"net/url"
	"slices"
	"time"

	"aptriever/domain/address"
)

// A Source says who named a mirror.
type Source string

// The sources.
const (
	Configured Source = "configured"
	Seed       Source = "seed"
	Listed     Source = "listed"
	Added      Source = "added"
	EC2        Source = "ec2"
	OnDemand   Source = "on-demand"
)

// A Member is a mirror as its source describes it.
type Member struct {
	URL       *url.URL      `json:"-"` // with no trailing slash
	Source    Source        `json:"-"`
	Reach     address.Reach `json:"-"`
	Location  Location      `json:"location,omitzero"`
	Bandwidth float64       `json:"bandwidth,omitempty"` // declared, in bytes a second
	Only      []string      `json:"only,omitempty"`      // the architectures it is said to have; none: all
	Not       []string      `json:"not,omitempty"`       // those it is said to lack
}

// Carries reports whether a member is said to have an architecture; "" is any.
func (m *Member) Carries(arch string) bool {
	return arch == "" || !slices.Contains(m.Not, arch) && (len(m.Only) == 0 || slices.Contains(m.Only, arch))
}

// A Mirror is a base URL in a set.
type Mirror struct {
	Member
	Endpoints []*Endpoint
	Canonical string  // the end of its name's chain of aliases, once that is known
	Lookup    Failure // of its last lookup

	resolving bool
	due       time.Time // when to look its name up again
}

// Official reports whether the operator or the distribution itself vouches for m.
func (m *Mirror) Official() bool { return m.Source != Listed && m.Source != Added }

// Shown is how events and pages name m.
func (m *Mirror) Shown() string { return m.URL.String() }
