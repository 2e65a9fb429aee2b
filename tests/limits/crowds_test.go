package limits_test

import (
	"bufio"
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
		limit{name: "connections", at: 10_000, past: 10_001, words: "limit of 10000", prepare: connections},
		limit{name: "downloads", at: 50_000, past: 50_001, words: "limit of 50000 downloads", prepare: downloads},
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

// downloads lets apt's redirects queue files that the mirror sends too slowly to finish.
func downloads(s *site, count int) func() error {
	needDescriptors(s.b, count)
	s.publish(packages, packagesOfSize(count, 4096))(asApt)
	s.mirror.Behave(rig.On(".deb", trickle(4096)))
	c := s.connect()
	return repeated(s.b, count, func(i int) error {
		if r := c.ask("/a/" + debPath(i)); r.Status != http.StatusFound {
			return fmt.Errorf("%d %s", r.Status, r.Body)
		}
		return nil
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

func (c connection) ask(path string) rig.Response {
	must(c.b, c.SetDeadline(time.Now().Add(time.Minute)))
	fmt.Fprintf(c, "GET %s HTTP/1.1\r\nHost: a\r\n%s\r\n\r\n", path, asApt)
	r, err := http.ReadResponse(c.answers, nil)
	must(c.b, err)
	body, err := io.ReadAll(r.Body)
	must(c.b, err)
	return rig.Response{Status: r.StatusCode, Header: r.Header, Body: body}
}
