package directory

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"aptriever/domain/address"
	"aptriever/domain/pool"
)

const feed = `<?xml version="1.0" encoding="utf-8"?>
<rss xmlns:mirror="https://launchpad.net/" version="2.0">
  <channel>
    <link>https://feed.example/ubuntu</link>
    <item>
      <title>Caf&eacute; &amp; Co</title>
      <link>http://a.example/ubuntu/</link>
      <mirror:bandwidth>80</mirror:bandwidth>
      <mirror:location>
        <mirror:continent>Europe</mirror:continent>
        <mirror:countrycode>DE</mirror:countrycode>
      </mirror:location>
    </item>
    <item>
      <LINK>
        HTTPS://B.Example/pub/ubuntu-ports/
      </LINK>
      <Mirror:Bandwidth> 130 </Mirror:Bandwidth>
      <mirror:location><mirror:CountryCode>mx</mirror:CountryCode></mirror:location>
    </item>
    <item><link>ftp://c.example/ubuntu/</link></item>
    <item><link>http://d.example/</link><mirror:bandwidth>fast</mirror:bandwidth></item>
  </channel>
</rss>
`

const urls = `# nearby
http://a.example/Ubuntu/
HTTPS://A.example:443/Ubuntu
rsync://b.example/ubuntu/
http://ubuntu-ports.c.example/	priority:1
http://ubuntu-ports.c.example/ubuntu/
http://d.example/ubuntu-ports/`

const masterlist = `Site: images.example
Country: SE Sweden
CDImage-http: /debian-cd/

Site: a.example
Country: BR Brazil
Country: US United States
Archive-architecture: amd64
 arm64
Archive-http: /debian/
Ports-architecture: alpha
Comment: moved from
 Site: old.example

SITE: B.Example
country: nz New Zealand
ARCHIVE-HTTP: /pub/Debian/
Archive-Architecture: !S390X !mipsel

Site: c.example
Archive-architecture: any
Archive-http: /
`

func describe(members []pool.Member) (lines []string) {
	for _, m := range members {
		lines = append(lines, fmt.Sprint(m.URL, " ", m.Location, m.Bandwidth, m.Only, m.Not))
	}
	return lines
}

func TestListsAreRead(t *testing.T) {
	for _, c := range []struct {
		list pool.List
		text string
		want []string
	}{
		{pool.UbuntuFeed, feed, []string{
			"http://a.example/ubuntu {DE 150} 1.25e+08 [] []",
			"https://b.example/pub/ubuntu-ports {MX 003} 2.5e+09 [] [amd64 i386]",
			"http://d.example { } 0 [] []",
		}},
		{pool.UbuntuNearby, urls, []string{
			"http://a.example/Ubuntu { } 0 [] []",
			"http://ubuntu-ports.c.example { } 0 [] [amd64 i386]",
			"http://ubuntu-ports.c.example/ubuntu { } 0 [] []",
			"http://d.example/ubuntu-ports { } 0 [] [amd64 i386]",
		}},
		{pool.AlpineList, "http://a.example/alpine/\n", []string{"http://a.example/alpine { } 0 [] []"}},
		{pool.DebianMasterlist, masterlist, []string{
			"http://a.example/debian {BR 005} 0 [amd64 arm64] []",
			"http://b.example/pub/Debian {NZ 009} 0 [] [s390x mipsel]",
			"http://c.example { } 0 [] []",
		}},
	} {
		for name, text := range spellings(c.text) {
			members, err := answeredBy(page(text)).Mirrors(t.Context(), c.list)
			if got := describe(members); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s, %s: got %q, %v", c.list, name, got, err)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	for link, want := range map[string]string{
		"http://A.example.:80//x/../y//": "http://a.example/y",
		"https://a.example:8443/x%20y":   "https://a.example:8443/x%20y",
		"http://192.0.2.1/x":             "http://192.0.2.1/x",
		"http://[2001:DB8:0::1]:81/":     "http://[2001:db8::1]:81",

		"http://user@a.example/": "", "http://a.example/?x": "", "http://a.example/#x": "", "http://a.example/x y": "",
		"http://a.example:0/": "", "http://a.example:65536/": "", "http:///x": "", "http:x": "", "http://intranet/": "",
		"http://a..example/": "", "http://a.example/" + strings.Repeat("x", maxURLLength): "",
	} {
		if got, ok := baseURL(link); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s: got %v, %t", link, got, ok)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for list := range formats {
		for cause, a := range map[string]answerer{
			"connection refused":      down,
			"503 Service Unavailable": answer(http.StatusServiceUnavailable, strings.NewReader(urls)),
			"empty":                   page("\ufeff\r\n"),
			"larger than 4096 KiB":    page(strings.Repeat("x", maxListBytes+1)),
			"cut short":               answer(http.StatusOK, io.MultiReader(strings.NewReader(urls), iotest.ErrReader(io.ErrUnexpectedEOF))),
			"login page":              page("\n<!doctype html>\nhttp://portal.example/login\n"),
		} {
			_, err := answeredBy(a).Mirrors(t.Context(), list)
			wantError(t, err, string(list), cause)
		}
	}
}

func TestWrongTextsAreNoLists(t *testing.T) {
	var crowd strings.Builder
	for i := range maxMembers + 1 {
		fmt.Fprintf(&crowd, "http://m%d.example/\n", i)
	}
	for _, c := range []struct {
		list        pool.List
		text, cause string
	}{
		{pool.UbuntuFeed, feed[:len(feed)/2], "cut short"},
		{pool.UbuntuFeed, `<?xml version="1.0"?><html></html>`, "no whole RSS feed"},
		{pool.UbuntuFeed, "Please log in", "no XML"},
		{pool.UbuntuFeed, "<rss><channel/></rss>", "names no mirror"},
		{pool.UbuntuNearby, "Please log in at\nhttp://portal.example/\n", "line 1"},
		{pool.AlpineList, crowd.String(), "more than 5000"},
		{pool.DebianMasterlist, masterlist + "\nSite: d.example\nArchive-http: /deb", "cut short"},
		{pool.DebianMasterlist, "Please log in", "names no mirror"},
		{"http://lists.example/", urls, "unknown"},
	} {
		_, err := answeredBy(page(c.text)).Mirrors(t.Context(), c.list)
		wantError(t, err, c.cause)
	}
}

func TestSilentListIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := answeredBy(silent).Mirrors(t.Context(), pool.UbuntuFeed)
		wantError(t, err, "no whole answer within 1m")
	})
}

func FuzzFeed(f *testing.F)       { fuzzList(f, parseFeed, feed) }
func FuzzURLs(f *testing.F)       { fuzzList(f, parseURLs, urls) }
func FuzzMasterlist(f *testing.F) { fuzzList(f, parseMasterlist, masterlist) }

func fuzzList(f *testing.F, parse parser, specimen string) {
	f.Add(specimen)
	f.Fuzz(func(t *testing.T, text string) {
		members, err := parse.members(text)
		if (err == nil) == (len(members) == 0) {
			t.Fatalf("got %d members and %v", len(members), err)
		}
		seen := map[string]bool{}
		for _, m := range members {
			if seen[m.URL.String()] || !isPlain(m.URL.String()) || m.Source != pool.Listed || m.Reach.String() != (address.Reach{}).String() {
				t.Errorf("got %+v", m)
			}
			seen[m.URL.String()] = true
		}
	})
}

func isPlain(link string) bool {
	u, err := url.Parse(link)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil &&
		!strings.ContainsAny(link, "?# \r\n") && !strings.HasSuffix(link, "/")
}
