package world

import (
	"fmt"
	"io"
	"iter"

	"aptriever/tests/benchmark/scenario"
)

// listed gives each name under which the lists have a tree. The last is a private address.
func (p *plan) listed(tree string) iter.Seq2[string, *host] {
	return func(yield func(string, *host) bool) {
		for _, h := range p.hosts {
			for _, name := range h.names() {
				if h.Listed && h.carries(tree) && !yield(name, h) {
					return
				}
			}
		}
		yield(literalBait, &host{Country: p.country(), Declared: 10_000})
	}
}

const masterlistEntry = `Site: %[1]s
Type: leaf
Archive-architecture: %[2]s
Archive-http: /debian/
Archive-rsync: debian/
Archive-upstream: ftp.debian.org
Maintainer: Mirror admins <admins@%[1]s>
Country: %[3]s %[4]s
Location: %[5]s
Sponsor: Example Hosting https://%[1]s/
IPv6: %[6]s

`

func writeMasterlist(w io.Writer, p *plan) {
	// The real list also has sites that carry no archive.
	fmt.Fprint(w, "Site: images.example\nType: leaf\nCDImage-http: /debian-cd/\nCountry: SE Sweden\n\n")
	for name, h := range p.listed(scenario.Debian) {
		architectures, ipv6 := "arm64 armel armhf i386 ppc64el riscv64 s390x", "no"
		if h.Fault != scenario.Foreign {
			architectures = "amd64 " + architectures
		}
		if h.IPv6 {
			ipv6 = "yes"
		}
		fmt.Fprintf(w, masterlistEntry, name, architectures, h.Country.Code, h.Country.Name, h.Country.Airport, ipv6)
	}
}

const (
	feedStart = `<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:mirror="https://launchpad.net/" version="2.0">
  <channel>
    <title>Ubuntu Archive Mirrors Status</title>
    <link>https://launchpad.net/ubuntu/+archivemirrors</link>
    <description>Status of Ubuntu Archive Mirrors</description>
`
	feedItem = `    <item>
      <title>%[1]s</title>
      <link>http://%[1]s/%[2]s/</link>
      <description>
      </description>
      <mirror:bandwidth>%[3]d</mirror:bandwidth>
      <mirror:location>
        <mirror:continent>%[4]s</mirror:continent>
        <mirror:country>%[5]s</mirror:country>
        <mirror:countrycode>%[6]s</mirror:countrycode>
      </mirror:location>
      <pubDate>Mon, 05 Jan 2026 10:00:00 -0000</pubDate>
      <guid>http://%[1]s/%[2]s/</guid>
    </item>
`
	feedEnd = "  </channel>\n</rss>\n"
)

func writeFeed(w io.Writer, p *plan) {
	fmt.Fprint(w, feedStart)
	for _, tree := range []string{scenario.Ubuntu, scenario.UbuntuPorts} {
		for name, h := range p.listed(tree) {
			fmt.Fprintf(w, feedItem, name, tree, bandwidthClass(h.Declared), h.Country.Continent, h.Country.Name, h.Country.Code)
		}
	}
	fmt.Fprint(w, feedEnd)
}

// bandwidthClass gives Launchpad's number for a speed: 70 is 100 Mbit, and each class above it is ten more.
func bandwidthClass(mbit float64) int {
	class := 70
	for _, next := range []float64{1000, 2000, 4000, 10_000, 20_000} {
		if mbit >= next {
			class += 10
		}
	}
	return class
}

// writeNearby lists the mirrors in the site's country, and the main archive last.
func writeNearby(w io.Writer, p *plan) {
	for name, h := range p.listed(scenario.Ubuntu) {
		if h.Country.Code == p.country().Code {
			fmt.Fprintf(w, "http://%s/ubuntu/\n", name)
		}
	}
	fmt.Fprint(w, "http://archive.ubuntu.com/ubuntu/\n")
}
