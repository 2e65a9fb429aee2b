package httpfront

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aptriever/ports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type answerFunc func(context.Context, ports.Request) ports.Answer

// An app is a ports.Handler whose replies are ready unless their target starts with /slow.
type app struct {
	answer   answerFunc
	expected chan string
	done     chan string
	sessions sync.WaitGroup
}

func newApp(answer answerFunc) *app {
	return &app{answer: answer, expected: make(chan string, 1000), done: make(chan string, 1000)}
}

func (a *app) Connect(netip.Addr) ports.Session { a.sessions.Add(1); return a }
func (a *app) Close()                           { a.sessions.Done() }

func (a *app) Expect(r ports.Request) ports.Reply {
	if a.expected != nil {
		a.expected <- r.Target
	}
	return &reply{a, r}
}

type reply struct {
	app *app
	ports.Request
}

func (r *reply) Ready() bool                            { return !strings.HasPrefix(r.Target, "/slow") }
func (r *reply) Await(ctx context.Context) ports.Answer { return r.app.answer(ctx, r.Request) }

func (r *reply) Done(status int, sent int64, err error) {
	if r.app.done != nil {
		r.app.done <- fmt.Sprintf("%s %d %d cut=%t", r.Target, status, sent, err != nil)
	}
}

func echo(_ context.Context, r ports.Request) ports.Answer {
	return ports.Answer{Status: http.StatusOK, Text: r.Target}
}

func untilLeft(ctx context.Context, r ports.Request) ports.Answer {
	if r.Target == "/slow" {
		<-ctx.Done()
	}
	return echo(ctx, r)
}

const modified = "Tue, 14 Nov 2023 22:13:20 GMT"

func serveFile(t testing.TB, text string, growing bool) answerFunc {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return func(context.Context, ports.Request) ports.Answer {
		file, _ := os.Open(path)
		return ports.Answer{Content: &ports.Content{
			Body: file, Size: int64(len(text)), Modified: time.Unix(1_700_000_000, 0), ETag: `"e"`, Growing: growing,
		}}
	}
}

func serve(t testing.TB, f *Front, a *app) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	pages := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "<html>", r.Host, r.URL.Path) })
	go func() { served <- f.Serve(ctx, a, pages) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-served)
		a.sessions.Wait()
	})
	t.Cleanup(stop)
	return stop
}

func listen(t testing.TB, config *tls.Config) *Front {
	f, err := Listen([]string{"127.0.0.1:0"}, config)
	must(t, err)
	return f
}

type client struct {
	net.Conn
	t  testing.TB
	in *bufio.Reader
}

func newClient(t testing.TB, c net.Conn) *client {
	t.Cleanup(func() { c.Close() })
	return &client{c, t, bufio.NewReader(c)}
}

func dial(t testing.TB, f *Front) *client {
	c, err := net.Dial("tcp", f.Addrs()[0].String())
	must(t, err)
	return newClient(t, c)
}

func connect(t testing.TB, a *app) *client {
	f := listen(t, nil)
	serve(t, f, a)
	return dial(t, f)
}

// pipes is a listener for a synctest bubble.
type pipes struct {
	net.Listener
	incoming chan net.Conn
}

func (p pipes) Close() error { close(p.incoming); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if c, ok := <-p.incoming; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

func connectByPipe(t testing.TB, a *app) (c *client, stop func()) {
	near, far := net.Pipe()
	listener := pipes{incoming: make(chan net.Conn)}
	stop = serve(t, &Front{listeners: []net.Listener{listener}, connectionLimit: 1}, a)
	listener.incoming <- far
	return newClient(t, near), stop
}

func get(target string, fields ...string) string {
	return strings.Join(append([]string{"GET " + target + " HTTP/1.1", "Host: front"}, fields...), "\r\n") + "\r\n\r\n"
}

func (c *client) say(texts ...string) *client {
	_, err := io.WriteString(c, strings.Join(texts, ""))
	must(c.t, err)
	return c
}

func (c *client) head(method string) *http.Response {
	c.t.Helper()
	r, err := http.ReadResponse(c.in, &http.Request{Method: method})
	must(c.t, err)
	return r
}

func (c *client) want(status int, body string) http.Header {
	c.t.Helper()
	r := c.head(http.MethodGet)
	got, err := io.ReadAll(r.Body)
	must(c.t, err)
	if r.StatusCode != status || string(got) != body {
		c.t.Fatalf("got %d %.80q, want %d %.80q", r.StatusCode, got, status, body)
	}
	return r.Header
}

func (c *client) rest() string {
	rest, _ := io.ReadAll(c.in)
	return string(rest)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
