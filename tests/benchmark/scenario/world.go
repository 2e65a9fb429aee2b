package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A World is the internet as a site with no configuration finds it. The same seed gives
// the same mirrors wherever the site is; only the paths to them differ.
type World struct {
	Seed      uint64
	Mirrors   int     // in the lists
	Faulty    float64 // the share of them that has a fault
	Site      string  // a country's code
	Elsewhere string  // where the site moves to
}

// The top folders of mirrors.
const (
	Debian         = "debian"
	DebianSecurity = "debian-security"
	Ubuntu         = "ubuntu"
	UbuntuPorts    = "ubuntu-ports"
	Alpine         = "alpine"
)

// EC2Region is the only region that a world has.
const EC2Region = "eu-central-1"

// official are the distributions' own hosts. They are spread over the globe, so they are
// ordinary mirrors from anywhere. Debian's seed is first, for a stock apt.
var official = []Mirror{
	{Host: "ftp.debian.org", RTT: 45, Mbit: 60, Think: 3, IPv6: true, Trees: []string{Debian}},
	{Host: "security.debian.org", RTT: 40, Mbit: 70, Think: 3, IPv6: true, Trees: []string{DebianSecurity}},
	{Host: "security.debian.org", RTT: 55, Mbit: 50, Think: 3, IPv6: true, Trees: []string{DebianSecurity}},
	{Host: "archive.ubuntu.com", RTT: 60, Mbit: 50, Think: 3, IPv6: true, Trees: []string{Ubuntu}},
	{Host: "security.ubuntu.com", RTT: 90, Mbit: 50, Think: 3, IPv6: true, Trees: []string{Ubuntu}},
	{Host: "ports.ubuntu.com", RTT: 60, Mbit: 40, Think: 3, IPv6: true, Trees: []string{UbuntuPorts}},
	{Host: EC2Region + ".ec2.archive.ubuntu.com", RTT: 2, Mbit: 200, Think: 1, Trees: []string{Ubuntu}},
}

// listedFaults are dealt in turn, so that a small world has them all too.
var listedFaults = []Fault{Private, Dead, Portal, Lagging, Gaps, Lure, Foreign, Gone, Private, Dead, Lagging}

const (
	maxPathMbit    = 200
	typicalMbit    = 45   // what a mirror next door can spare for one site
	halvingRTT     = 120  // milliseconds at which a path has half of that: long paths cross more crowded links
	fibreKmPerRTT  = 100  // kilometres there and back in a millisecond
	ipv6Share      = 0.6  // of listed mirrors
	portsShare     = 0.15 // of listed mirrors
	mirrorsPerTwin = 25
)

// In gives the scenario in another world.
func (s *Scenario) In(w World) *Scenario {
	moved := *s
	moved.World, moved.Mirrors = &w, w.draw()
	moved.Best = moved.Ranking()[0]
	return &moved
}

// Country is where the site is.
func (w World) Country() Country { return countryOf(w.Site) }

func (w World) draw() []Mirror {
	r := rand.New(rand.NewPCG(w.Seed, 0))
	listed := make([]Mirror, w.Mirrors)
	for i := range listed {
		listed[i] = drawMirror(r, i, w.Country().hub)
	}
	for i := range int(w.Faulty * float64(w.Mirrors)) {
		listed[i].Fault = listedFaults[i%len(listedFaults)]
	}
	r.Shuffle(len(listed), func(i, j int) { listed[i], listed[j] = listed[j], listed[i] })
	return slices.Concat(official, listed)
}

func drawMirror(r *rand.Rand, serial int, site point) Mirror {
	m := Mirror{Listed: true, Country: drawCountry(r), IPv6: r.Float64() < ipv6Share, Trees: []string{Debian, Ubuntu}}
	m.Host = fmt.Sprintf("mirror.%s%d.example", strings.ToLower(m.Country.Code), serial)
	if serial%mirrorsPerTwin == mirrorsPerTwin-1 {
		m.Twin = "ftp" + strings.TrimPrefix(m.Host, "mirror")
	}
	if r.Float64() < portsShare {
		m.Trees = append(m.Trees, UbuntuPorts)
	}
	access, detour := between(r, 5, 14), between(r, 1.3, 2)
	m.RTT = access + detour*site.kilometresTo(m.Country.drawPoint(r))/fibreKmPerRTT
	m.Think = scattered(r, 2, 0.7)
	spare := scattered(r, typicalMbit, 0.8)
	m.Mbit = min(max(spare/(1+m.RTT/halvingRTT), 1), maxPathMbit)
	m.Declared = scattered(r, 40*spare, 1.2) // the server's port says little about the path
	return m
}

// scattered draws from a log-normal distribution.
func scattered(r *rand.Rand, median, sigma float64) float64 {
	return median * math.Exp(sigma*r.NormFloat64())
}

// Ranking gives the indexes of a world's healthy Debian mirrors, the best first.
func (s *Scenario) Ranking() (indexes []int) {
	for i, m := range s.Mirrors {
		if m.Fault == Healthy && slices.Contains(m.Trees, Debian) {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(s.Mirrors[a].seconds(), s.Mirrors[b].seconds()) })
	return indexes
}

// seconds estimates apt's time for 200 MB in 100 files, ten to a round trip, after slow start.
func (m Mirror) seconds() float64 { return 200*8/m.Mbit + (20*m.RTT+100*m.Think)/1000 }

func (w World) validate() error {
	for _, code := range []string{w.Site, w.Elsewhere} {
		if countryOf(code).Code == "" {
			return fmt.Errorf("no country %q", code)
		}
	}
	if w.Mirrors < 1 || w.Faulty < 0 || w.Faulty > 1 {
		return errors.New("mirrors must be positive, and faulty from 0 to 1")
	}
	return nil
}
