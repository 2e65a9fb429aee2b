package httpfront

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/ports"
)

func TestPipelinedRequestsAreAnsweredInOrderAsSpelled(t *testing.T) {
	c := connect(t, newApp(echo))
	target := func(i int) string {
		return fmt.Sprint([]string{"//a/./%2b", "/slow/https://host/", "http://HTTPS///host/"}[i%3], i)
	}
	for i := range 300 {
		c.say(get(target(i)))
	}
	for i := range 300 {
		c.want(200, target(i)+"\n")
	}
}

func TestRequestsAreAnnouncedWhileOneWaits(t *testing.T) {
	a := newApp(untilLeft)
	c := connect(t, a).say(get("/ready"), get("/slow"))
	c.want(200, "/ready\n")
	c.say(strings.Repeat(get("/behind"), aheadLimit+10))
	for range 2 + aheadLimit {
		<-a.expected
	}
	c.Close()
	equal(t, "done", <-a.done, "/ready 200 7 cut=false")
	equal(t, "done", <-a.done, "/slow 0 0 cut=false")
	a.sessions.Wait()
	equal(t, "announced past the limit", len(a.expected), 0)
	equal(t, "done behind", len(a.done), aheadLimit)
}

func TestHalfClosedClientGetsReadyAnswers(t *testing.T) {
	text := strings.Repeat("x", 8<<20)
	file := serveFile(t, text, false)
	c := connect(t, newApp(func(ctx context.Context, r ports.Request) ports.Answer {
		equal(t, "context", ctx.Err(), nil)
		return file(ctx, r)
	}))
	must(t, closeWrite(c.say(get("/a"), get("/b")).Conn))
	c.want(200, text)
	c.want(200, text)
}

func TestLastRequests(t *testing.T) {
	for _, request := range []string{
		"GET /a HTTP/1.0\n\n",
		"\r\n" + get("/a", "connection: Close"),
		get("/a", "Content-Length: 5"),
		get("/a", "Content-Length: 5", "Expect: 100-continue"),
		get("/a", "Transfer-Encoding: gzip, Chunked"),
	} {
		c := connect(t, newApp(echo)).say(request, get("/never"))
		c.want(200, "/a\n")
		equal(t, request, c.rest(), "")
	}
	c := connect(t, newApp(echo)).say("GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", get("/b"))
	c.want(200, "/a\n")
	c.want(200, "/b\n")
}

func TestAsAProxyItNamesItselfAndKeepsNoHTTP10Client(t *testing.T) {
	c := connect(t, newApp(echo)).say(get("/a"), get("http://m/b"), "GET http://m/c HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", get("/never"))
	equal(t, "as a mirror", c.want(200, "/a\n").Get("Via"), "")
	equal(t, "as a proxy", c.want(200, "http://m/b\n").Get("Via"), "1.1 aptriever")
	c.want(200, "http://m/c\n")
	equal(t, "after HTTP/1.0", c.rest(), "")
}

func TestARefusedHeadHasNoBody(t *testing.T) {
	c := connect(t, newApp(echo)).say("HEAD / HTTP/1.1\r\n\r\n")
	equal(t, "status", c.head(http.MethodHead).StatusCode, 400)
	equal(t, "body", c.rest(), "")
}

// sized gives a request of exactly so many bytes.
func sized(target string, size int) string {
	return get(target, "A: "+strings.Repeat("x", size-len(get(target, "A: "))))
}

func TestAHeaderMayHave64KiBAndNoMore(t *testing.T) {
	c := connect(t, newApp(echo)).say(get("/a"), sized("/b", 1<<16), sized("/c", 1<<16+1))
	c.want(200, "/a\n")
	c.want(200, "/b\n")
	c.want(431, "the request's header is larger than 64 KiB\n")
}

func TestFewLargeRequestsAreAnnouncedAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := after(time.Second, echo)
		c, _ := connectByPipe(t, a)
		go c.say(get("/slow"), strings.Repeat(sized("/behind", 40<<10), 10))
		synctest.Wait()
		equal(t, "announced", len(a.expected), 3)
		go c.rest()
		time.Sleep(time.Minute)
		equal(t, "answered", len(a.done), 11)
	})
}

func TestRefusals(t *testing.T) {
	for request, want := range map[string]string{
		"GET /\r\n\r\n":                                    "400 request line",
		"GET /a b HTTP/1.1\r\n\r\n":                        "400 request line",
		"\x16\x03\x01":                                     "400 not plain HTTP",
		"GET / HTTP/2.0\r\n\r\n":                           "505 HTTP/1.1 are",
		get("/%zz"):                                        "400 target",
		get("/\x01"):                                       "400 target",
		get("relative"):                                    "400 target",
		get("/", "A : b"):                                  "400 header line",
		get("/", "A: b\rc"):                                "400 header line",
		get("/", "A: b", " folded"):                        "400 header line",
		get("/", "Host: other"):                            "400 repeated",
		"GET / HTTP/1.1\r\n\r\n":                           "400 no Host",
		"GET / HTTP/1.1\r\nHost: a/b\r\n\r\n":              "400 bad Host",
		"CONNECT a:443/b HTTP/1.1\r\n\r\n":                 "400 target",
		"CONNECT a HTTP/1.1\r\n\r\n":                       "400 target",
		get("*"):                                           "400 target",
		get("/", "Transfer-Encoding: chunked, gzip"):       "400 chunked",
		get("/", "Content-Length: 0", "Content-Length: 1"): "400 repeated",
		get("/" + strings.Repeat("x", 1<<16)):              "414 64 KiB",
		get("/", "Content-Length: -1"):                     "400 Content-Length",
		get("/", "A: "+strings.Repeat("x", 1<<16)):         "431 64 KiB",
	} {
		c := connect(t, newApp(echo)).say(get("/fine"), request)
		c.want(200, "/fine\n")
		status, cause, _ := strings.Cut(want, " ")
		head, body, _ := strings.Cut(c.rest(), "\r\n\r\n")
		if !strings.HasPrefix(head, "HTTP/1.1 "+status) || !strings.Contains(body, cause) {
			t.Errorf("%.40q: got %q %q, want %s", request, head, body, want)
		}
	}
}

// exhausted fails its first Accept as a process out of descriptors does.
type exhausted struct {
	net.Listener
	recovered bool
}

func (l *exhausted) Accept() (net.Conn, error) {
	if !l.recovered {
		l.recovered = true
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func TestOverload(t *testing.T) {
	f := listen(t, nil)
	f.listeners[0], f.connectionLimit = &exhausted{Listener: f.listeners[0]}, 1
	serve(t, f, newApp(echo))
	dial(t, f).say(get("/a")).want(200, "/a\n")
	dial(t, f).say(get("/b")).want(http.StatusServiceUnavailable, "the limit of 1 connections is reached\n")
}
