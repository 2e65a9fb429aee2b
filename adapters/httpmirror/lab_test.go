package httpmirror

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"aptriever/domain/address"
	"aptriever/ports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var loopback = netip.MustParseAddr("127.0.0.1")

// world puts every name on loopback, except those that only a proxy knows.
type world struct{ ports.Resolver }

func (world) Site() address.Site { return address.Site{} }

func (world) Lookup(_ context.Context, host string) ([]netip.Addr, error) {
	if strings.HasSuffix(host, ".invalid") {
		return nil, ports.ErrNoSuchHost
	}
	return []netip.Addr{loopback}, nil
}

func newUpstream(t *testing.T, options Options) *Upstream {
	u := New(options, world{}, world{})
	t.Cleanup(u.Close)
	return u
}

func lineTo(base string) ports.Line {
	u, _ := url.Parse(base)
	return ports.Line{Base: u, Reach: address.Operator}
}

type mirror struct {
	*httptest.Server
	connections atomic.Int32
}

func unstarted(t *testing.T, handler http.HandlerFunc) *mirror {
	m := &mirror{Server: httptest.NewUnstartedServer(handler)}
	m.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			m.connections.Add(1)
		}
	}
	t.Cleanup(m.Close)
	return m
}

func newMirror(t *testing.T, handler http.HandlerFunc) *mirror {
	m := unstarted(t, handler)
	m.Start()
	return m
}

func newSecureMirror(t *testing.T, u *Upstream, handler http.HandlerFunc) *mirror {
	m := unstarted(t, handler)
	m.StartTLS()
	u.dialer.tls.RootCAs = m.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	return m
}

func echoPath(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }

// A peer is the server's end of a scripted connection.
type peer struct {
	net.Conn
	in *bufio.Reader
}

func (p peer) read() *http.Request {
	r, err := http.ReadRequest(p.in)
	if err != nil {
		return &http.Request{}
	}
	return r
}

func (p peer) say(text string) { _, _ = io.WriteString(p, text) }
func (p peer) answer(r *http.Request) {
	p.say(fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(r.RequestURI), r.RequestURI))
}

func (p peer) awaitClose() { _, _ = io.Copy(io.Discard, p.in) }

func answerAll(p peer) {
	for r := p.read(); r.Method != ""; r = p.read() {
		p.answer(r)
	}
}

// scripted plays one script for each connection, and the last for all further ones.
func scripted(t *testing.T, scripts ...func(peer)) ports.Line {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var playing sync.WaitGroup
	playing.Go(func() {
		for i := 0; ; i++ {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			stop := context.AfterFunc(t.Context(), func() { c.Close() })
			playing.Go(func() {
				defer stop()
				defer c.Close()
				scripts[min(i, len(scripts)-1)](peer{c, bufio.NewReader(c)})
			})
		}
	})
	t.Cleanup(func() { listener.Close(); playing.Wait() })
	return lineTo("http://" + listener.Addr().String())
}

func send(t *testing.T, u *Upstream, line ports.Line, paths ...string) (exchanges []ports.Exchange) {
	for _, path := range paths {
		exchanges = append(exchanges, u.Send(t.Context(), ports.Fetch{Line: line, Path: path}))
	}
	return exchanges
}

func read(x ports.Exchange) (*ports.Response, string, error) {
	response, err := x.Await()
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response, string(body), err
}

func wantBody(t *testing.T, x ports.Exchange, want string) *ports.Response {
	t.Helper()
	response, body, err := read(x)
	must(t, err)
	if body != want {
		t.Fatalf("body is %.80q, want %.80q", body, want)
	}
	return response
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func numbered(n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprint(i))
	}
	return paths
}

// inBatches answers only when n requests have come, which proves that they were pipelined.
func inBatches(n int) func(peer) {
	return func(p peer) {
		var requests []*http.Request
		for range n {
			requests = append(requests, p.read())
		}
		for _, r := range requests {
			p.answer(r)
		}
		p.awaitClose()
	}
}
