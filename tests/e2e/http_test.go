package e2e_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

func TestHTTPIsTheSameForColdAndCachedFiles(t *testing.T) {
	deb := hello.Deb()
	each(t, map[string]func(*testing.T, *site){
		"HEAD": func(t *testing.T, s *site) {
			got := rig.Head(t, s.url(hello))
			got.Expect(http.StatusOK, nil)
			expectHeader(t, got, "Content-Length", strconv.Itoa(len(deb)))
		},
		"range": func(t *testing.T, s *site) {
			got := s.get(hello, "Range: bytes=100-199")
			got.Expect(http.StatusPartialContent, deb[100:200])
			expectHeader(t, got, "Content-Range", fmt.Sprintf("bytes 100-199/%d", len(deb)))
		},
		"suffix range": func(_ *testing.T, s *site) {
			s.get(hello, "Range: bytes=-100").Expect(http.StatusPartialContent, deb[len(deb)-100:])
		},
		"range past the end": func(t *testing.T, s *site) {
			got := s.get(hello, fmt.Sprintf("Range: bytes=%d-", len(deb)))
			expectRefusal(t, got, "", http.StatusRequestedRangeNotSatisfiable)
			expectHeader(t, got, "Content-Range", fmt.Sprintf("bytes */%d", len(deb)))
		},
		"If-Range of another file": func(_ *testing.T, s *site) {
			s.get(hello, "Range: bytes=100-", "If-Range: Sat, 01 Jan 2005 00:00:00 GMT").Expect(http.StatusOK, deb)
		},
		"HTTP 1.0": func(t *testing.T, s *site) {
			rig.Pipeline(t, s.daemon.Host, "GET "+s.target(hello)+" HTTP/1.0\r\n\r\n")[0].Expect(http.StatusOK, deb)
		},
	}, func(t *testing.T, ask func(*testing.T, *site)) {
		s := start(t, plan{})
		s.updated()
		ask(t, s)
		s.get(hello).Expect(http.StatusOK, deb)
		ask(t, s)
	})
}

func expectHeader(t *testing.T, got rig.Response, name, want string) {
	t.Helper()
	if value := got.Header.Get(name); value != want {
		t.Errorf("%s is %q, want %q", name, value, want)
	}
}

func TestACachedFileHonoursItsValidator(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	modified := s.get(hello).Header.Get("Last-Modified")
	s.get(hello, "If-Modified-Since: "+modified).Expect(http.StatusNotModified, nil)
	s.get(hello, "Range: bytes=100-", "If-Range: "+modified).Expect(http.StatusPartialContent, hello.Deb()[100:])
}

func TestPipelinedAnswersComeInOrder(t *testing.T) {
	t.Parallel()
	s := start(t, plan{packages: []rig.Package{hello, oddName, large}})
	s.updated().Download(hello)
	got := rig.Pipeline(t, s.daemon.Host,
		raw("GET", s.target(large)),
		raw("HEAD", s.target(hello)),
		raw("GET", s.target(rig.Package{Name: "absent"})),
		raw("GET", s.target(hello)),
		raw("GET", s.target(oddName)),
	)
	got[0].Expect(http.StatusOK, large.Deb())
	got[1].Expect(http.StatusOK, nil)
	expectRefusal(t, got[2], "", http.StatusNotFound)
	got[3].Expect(http.StatusOK, hello.Deb())
	got[4].Expect(http.StatusOK, oddName.Deb())
}

func TestAllSpellingsNameOneFile(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	s.withholdPackages()
	for plain, spelled := range map[string]string{"+": "%2b", "~": "%7E", ":": "%3a", "/main/": "//main/./"} {
		rig.Get(t, s.root()+"/"+strings.ReplaceAll(s.repo.Path(oddName), plain, spelled)).Expect(http.StatusOK, oddName.Deb())
	}
}

func TestAptIsRedirectedOnceForAColdPackage(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.updated()
	got := s.get(hello, aptUserAgent)
	_, suffix, _ := strings.Cut(got.Header.Get("Location"), s.target(hello))
	if got.Status != http.StatusFound || suffix == "" {
		t.Fatalf("got %d to %q, want a redirect to the same path with a suffix", got.Status, got.Header.Get("Location"))
	}
	rig.Get(t, s.url(hello)+suffix, aptUserAgent).Expect(http.StatusOK, hello.Deb())
	s.get(hello, aptUserAgent).Expect(http.StatusOK, hello.Deb())
}

func TestNobodyElseIsRedirected(t *testing.T) {
	type client struct {
		redirects *bool
		headers   []string
	}
	each(t, map[string]client{
		"not apt":       {headers: []string{"User-Agent: Wget/1.21.3"}},
		"with password": {headers: []string{aptUserAgent, authorization(password)}},
		"turned off":    {new(false), []string{aptUserAgent}},
	}, func(t *testing.T, c client) {
		s := start(t, plan{config: rig.Config{Redirects: c.redirects}})
		s.updated()
		s.get(hello, c.headers...).Expect(http.StatusOK, hello.Deb())
	})
}

func TestEventsTellWhatHappened(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.updated()
	s.get(hello)
	s.get(hello)
	s.daemon.Stop()
	for _, want := range []rig.Event{
		{Kind: "election", Path: "InRelease"},
		{Kind: "fill", Path: ".deb"},
		{Kind: "request", Path: ".deb", Method: "GET", Status: http.StatusOK, Bytes: totalSize(hello), Cache: "miss"},
		{Kind: "request", Path: ".deb", Method: "GET", Status: http.StatusOK, Bytes: totalSize(hello), Cache: "hit"},
	} {
		want.Archive = archive
		if n := len(s.daemon.Events(want)); n != 1 {
			t.Errorf("%d events are like %+v, want 1", n, want)
		}
	}
}
