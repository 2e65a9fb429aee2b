package limits_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// asStranger makes a client count as one from beyond loopback.
const asStranger = "X-Forwarded-For: 192.0.2.1"

func BenchmarkRequest(b *testing.B) {
	const largestNote = 32 << 20
	parent := httptest.NewServer(http.HandlerFunc(changelogOfNamedSize))
	defer parent.Close()
	throughParent := rig.Config{UpstreamProxy: parent.URL}
	tryBothSides(b,
		limit{name: "release", at: 10_000_000, past: 10_000_001, words: "limit of 10 MB", prepare: releaseOfSize(rig.Honest)},
		limit{name: "chunked-release", at: 10_000_000, past: 10_000_001, words: "limit of 10 MB", prepare: releaseOfSize(rig.Chunked)},
		limit{name: "client-header", at: 64 << 10, past: 64<<10 + 1, words: "64 KiB", prepare: clientHeader},
		limit{name: "mirror-header", at: 64 << 10, past: 64<<10 + 1, words: "64 KiB", prepare: mirrorHeader},
		limit{name: "redirects", at: 10, past: 11, words: "10 redirects", prepare: redirects},
		limit{name: "outside", at: 1 << 20, past: 1<<20 + 1, words: "1 MiB", config: throughParent, prepare: changelogAt("vendor.example")},
		limit{name: "outside-at-distribution", at: largestNote, past: largestNote + 1, words: "32 MiB", config: throughParent, prepare: changelogAt("changelogs.ubuntu.com")},
	)
}

// releaseOfSize lists as many files as fit, which is what takes memory.
func releaseOfSize(behaviour rig.Behaviour) func(*site, int) func() error {
	return func(s *site, size int) func() error {
		s.mirror.Behave(behaviour)
		s.put(releasePath, crowdedRelease(size))
		return func() error { return s.get(s.url(releasePath)) }
	}
}

func crowdedRelease(size int) []byte {
	text := []byte("SHA256:\n")
	for i := 0; len(text) < size-100; i++ {
		text = fmt.Appendf(text, " %064x 1 %[1]x\n", i)
	}
	return []byte(padded(string(text)+"X: ", size, "\n"))
}

func clientHeader(s *site, size int) func() error {
	request := padded("GET /a/dists/stable/InRelease HTTP/1.1\r\nHost: a\r\nX: ", size, "\r\n\r\n")
	return func() error { return refusalIn(rig.Pipeline(s.b, s.daemon.Host, request)[0]) }
}

func mirrorHeader(s *site, size int) func() error {
	s.mirror.Behave(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			fmt.Fprint(conn, padded("HTTP/1.1 200 OK\r\nContent-Length: 1\r\nX: ", size, "\r\n\r\n"), "a")
		}
	})
	return func() error { return s.get(s.url("README")) }
}

func redirects(s *site, count int) func() error {
	s.put("README", []byte("a"))
	s.mirror.Behave(func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if len(r.URL.RawQuery) < count {
			http.Redirect(w, r, r.URL.Path+"?"+r.URL.RawQuery+"x", http.StatusFound)
		} else {
			next(w, r)
		}
	})
	return func() error { return s.get(s.url("README")) }
}

// changelogOfNamedSize is a parent proxy that answers for every host itself.
func changelogOfNamedSize(w http.ResponseWriter, r *http.Request) {
	size, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	fmt.Fprint(w, padded("hello (1.0) stable; urgency=low\n", size, "\n"))
}

func changelogAt(host string) func(*site, int) func() error {
	return func(s *site, size int) func() error {
		return func() error { return s.get(fmt.Sprintf("%s/%s/%d", s.daemon.URL, host, size), asStranger) }
	}
}
