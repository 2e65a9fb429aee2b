package limits_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

func BenchmarkCrowd(b *testing.B) {
	tryBothSides(b,
		limit{name: "suites", at: 1024, past: 1025, words: "limit of 1024 suites", prepare: suites},
		limit{name: "origins", at: 1024, past: 1025, words: "limit of 1024 origins", prepare: origins},
		limit{name: "releases", at: 6, past: 7, words: "limit of 64 MB", prepare: releases},
		limit{name: "connections", at: 10_000, past: 10_001, words: "limit of 10000", prepare: connections},
		limit{name: "downloads", at: 10_000, past: 10_001, words: "limit of 10000 unlisted", prepare: downloads},
	)
}

// repeated gives an attempt that ends at the first refusal, which must be of the last step if there is one.
func repeated(b *testing.B, count int, step func(i int) error) func() error {
	return func() error {
		for i := range count - 1 {
			if err := step(i); err != nil {
				b.Fatalf("number %d: %v", i+1, err)
			}
		}
		return step(count - 1)
	}
}

func suites(s *site, count int) func() error {
	return repeated(s.b, count, func(i int) error {
		path := fmt.Sprintf("dists/s%d/Release", i)
		s.put(path, fmt.Appendf(nil, "Suite: s%d\n", i))
		return s.get(s.url(path))
	})
}

func origins(s *site, count int) func() error {
	repo := rig.NewRepo(s.b, rig.Layout{})
	return repeated(s.b, count, func(int) error {
		return s.get(s.daemon.URL + "/" + rig.NewMirror(s.b, repo).URL() + "/dists/stable/InRelease")
	})
}

func connections(s *site, count int) func() error {
	needDescriptors(s.b, count)
	return repeated(s.b, count, func(int) error { return refusalIn(s.connect().ask("/healthz")) })
}

// releases asks one origin for suites whose releases are of the largest size.
func releases(s *site, count int) func() error {
	origin, release := rig.NewMirror(s.b, rig.NewRepo(s.b, rig.Layout{})), crowdedRelease(10_000_000)
	return repeated(s.b, count, func(i int) error {
		path := fmt.Sprintf("%s/dists/s%d/Release", rig.Root, i)
		origin.Put(path, release)
		return s.get(s.daemon.URL + "/" + origin.Origin() + path)
	})
}

// downloads queues unlisted files at a mirror that is too slow to finish one, and asks another for the last.
func downloads(s *site, count int) func() error {
	const pipelined = 50
	s.mirror.Behave(trickle(4096))
	other := rig.NewMirror(s.b, rig.NewRepo(s.b, rig.Layout{}))
	other.Put("/last", []byte("a"))
	return func() error {
		var c connection
		for i := range count - 1 {
			if i%pipelined == 0 {
				c = s.connect()
			}
			c.send(fmt.Sprint("/a/", i))
		}
		rig.Eventually(s.b, "all are queued", func() bool {
			return bytes.Contains(rig.Get(s.b, s.daemon.URL+"/metrics").Body, fmt.Appendln(nil, "\naptriever_fills", count-1))
		})
		return s.get(s.daemon.URL + "/" + other.Origin() + "/last")
	}
}

// BenchmarkLongQueue lets apt's redirects queue as many packages as are fetched ahead, at a mirror that finishes none.
func BenchmarkLongQueue(b *testing.B) {
	besideATenth(b, 10_000, func(b *testing.B, count int) {
		needDescriptors(b, count)
		s := newSite(b, rig.Config{})
		s.publish(packages, packagesOfSize(count, 4096))(asApt)
		s.mirror.Behave(rig.On(".deb", trickle(4096)))
		c := s.connect()
		s.measure(b, func() {
			for i := range count {
				if r := c.ask("/a/" + debPath(i)); r.Status != http.StatusFound {
					b.Fatalf("number %d: %d %s", i+1, r.Status, r.Body)
				}
			}
		})
	})
}

func packagesOfSize(count, size int) (index []byte) {
	for i := range count {
		index = fmt.Appendf(index, "Filename: %s\nSize: %d\nSHA256: %064x\n\n", debPath(i), size, i)
	}
	return index
}

// trickle answers every request with a file of some size, just fast enough not to stall.
func trickle(size int) rig.Behaviour {
	return func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Content-Length", fmt.Sprint(size))
		for sent := 0; sent < size && r.Context().Err() == nil; sent++ {
			fmt.Fprint(w, "x")
			_ = http.NewResponseController(w).Flush() // the context tells of a failure
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func needDescriptors(b *testing.B, count int) {
	const spare = 100
	var allowed unix.Rlimit
	must(b, unix.Getrlimit(unix.RLIMIT_NOFILE, &allowed))
	if allowed.Max < uint64(count+spare) {
		b.Skipf("it needs %d file descriptors, and ulimit -Hn allows %d", count+spare, allowed.Max)
	}
}

// A connection stays open until the benchmark ends.
type connection struct {
	net.Conn
	b       *testing.B
	answers *bufio.Reader
}

func (s *site) connect() connection {
	conn, err := net.Dial("tcp", s.daemon.Host)
	must(s.b, err)
	s.b.Cleanup(func() { conn.Close() })
	return connection{conn, s.b, bufio.NewReader(conn)}
}

func (c connection) send(path string) {
	must(c.b, c.SetDeadline(time.Now().Add(time.Minute)))
	_, err := fmt.Fprintf(c, "GET %s HTTP/1.1\r\nHost: a\r\n%s\r\n\r\n", path, asApt)
	must(c.b, err)
}

func (c connection) ask(path string) rig.Response {
	c.send(path)
	r, err := http.ReadResponse(c.answers, nil)
	must(c.b, err)
	body, err := io.ReadAll(r.Body)
	must(c.b, err)
	return rig.Response{Status: r.StatusCode, Header: r.Header, Body: body}
}
