package route_test

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"aptriever/domain/address"
	"aptriever/domain/event"
	"aptriever/domain/route"
)

var (
	plain  = route.Origin{Scheme: "http", Host: "a.example"}
	secure = route.Origin{Scheme: "https", Host: "a.example"}
)

func TestEveryWayIn(t *testing.T) {
	for want, spellings := range map[route.Target]string{
		{Path: "debian/x"}:                       "/debian/x //debian/./x",
		{Path: "x", Folder: true, Query: "?a=/"}: "/x/?a=/",
		{Origin: plain, Path: "x"}:               "http://a.example/x HTTP://A.example:80/x /http://a.example/x /http:/a.example/x",
		{Origin: secure, Path: "x"}:              "/https://a.example/x /https%3a//a.example%3a443/x http://HTTPS///a.example/x /HTTPS///a.example/x",

		{Origin: route.Origin{Scheme: "http", Host: "[2001:db8::1]:81"}, Path: "x"}: "/http://%5b2001:db8::1%5d:81/x",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			if got, err := route.Parse(spelling); got != want || err != nil {
				t.Errorf("%s is %+v, %v, want %+v", spelling, got, err, want)
			}
		}
	}
}

func TestBadTargetsAreRefused(t *testing.T) {
	for text := range strings.FieldsSeq("* debian/x ftp://a.example/x http:// http://a.example:port/x /http://u:p@a.example/x /https://a.example/../x") {
		if got, err := route.Parse(text); err == nil {
			t.Errorf("%s passes as %+v", text, got)
		}
	}
}

func TestARedirectLeadsBackToTheSameFile(t *testing.T) {
	const asked = "http://a.example/pool/g%2b%2b.deb"
	want, _ := route.Parse(asked)
	want.Followed, want.Again = event.Tail, true
	first := route.Redirect(asked, event.Tail, true)
	if got, _ := route.Parse(first); got != want {
		t.Errorf("%s is %+v", first, got)
	}
	second := route.Redirect(first, event.Miss, true)
	want.Again = false
	if got, _ := route.Parse(second); got != want {
		t.Errorf("%s is %+v", second, got)
	}
}

func TestAsHost(t *testing.T) {
	for text, want := range map[string]bool{"/a.example/x": true, "/a.example/": true, "/localhost/x": true, "/a:81/x": true, "/debian/x": false, "/favicon.ico": false} {
		target, _ := route.Parse(text)
		if got, ok := target.AsHost(); ok != want {
			t.Errorf("%s: %+v, %t", text, got, ok)
		}
	}
}

func TestTheLongestAliasWinsAndHTTPSStaysHTTPS(t *testing.T) {
	aliases := route.Aliases[string]{}
	for _, root := range []string{"/pub", "/pub/debian"} {
		aliases.Add(&url.URL{Scheme: "http", Host: "A.example:80", Path: root}, false, root)
	}
	for p, want := range map[route.Path]string{"pub/debian/x": "/pub/debian", "pub/debian-security/x": "/pub", "x": ""} {
		if got, _, _ := aliases.Find(plain, p); got != want {
			t.Errorf("%s lies under %q, want %q", p, got, want)
		}
	}
	if got, _, ok := aliases.Find(secure, "pub/x"); ok {
		t.Errorf("a request by https is taken to %s in the clear", got)
	}
}

func TestJudge(t *testing.T) {
	public, private, parent := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("10.0.0.1"), netip.Addr{}
	for _, c := range []struct {
		host           string
		addrs          []netip.Addr
		public, usable bool
	}{
		{"a.example", []netip.Addr{public}, true, true},
		{"a.example", []netip.Addr{private}, false, false},
		{"a.example", []netip.Addr{public, private}, false, true},
		{"a.example", []netip.Addr{parent}, true, true},
		{"10.0.0.1:81", []netip.Addr{parent}, false, false},
		{"intranet", []netip.Addr{parent}, false, false},
		{"apt.internal.", []netip.Addr{parent}, false, false},
	} {
		public, allowed := route.Origin{Scheme: "http", Host: c.host}.Judge(c.addrs, address.Reach{})
		if public != c.public || (public || allowed) != c.usable {
			t.Errorf("%+v: public is %t, and allowed %t", c, public, allowed)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("http://HTTPS///a.example:8443/x.aptriever-miss-again")
	f.Add("/a.example/x/?y")
	f.Fuzz(func(t *testing.T, text string) {
		target, err := route.Parse(text)
		if err != nil {
			return
		}
		if target.Origin == (route.Origin{}) {
			target, _ = target.AsHost()
		}
		if strings.ContainsAny(target.Origin.Host, "/@?# \r\n") {
			t.Errorf("%q has the host %q", text, target.Origin.Host)
		}
	})
}
