package httpfront

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"aptriever/ports"
)

func always(answer ports.Answer) *app {
	return newApp(func(context.Context, ports.Request) ports.Answer { return answer })
}

func TestRangesAndConditions(t *testing.T) {
	const whole, past = "0123456789", "the range starts past the end of the file\n"
	type answer struct {
		status int
		body   string
	}
	all, other := answer{200, whole}, answer{412, "the file is not the one that was asked for\n"}
	complete, growing := connect(t, newApp(serveFile(t, whole, false))), connect(t, newApp(serveFile(t, whole, true)))
	for fields, want := range map[string][2]answer{
		"Range: bytes=2-4":                         {{206, "234"}, {206, "234"}},
		"Range: bytes=8-99":                        {{206, "89"}, {206, "89"}},
		"Range: bytes=-3":                          {{206, "789"}, {206, "789"}},
		"Range: bytes=10-":                         {{416, past}, {416, past}},
		"Range: bytes=0-1,4-5":                     {all, all},
		"Range: bytes=4-2":                         {all, all},
		"Range: bytes=8-\r\nIf-Range: \"e\"":       {{206, "89"}, all},
		"Range: bytes=8-\r\nIf-Range: " + modified: {{206, "89"}, all},
		"If-None-Match: \"a\", W/\"e\"":            {{304, ""}, all},
		"If-Modified-Since: " + modified:           {{304, ""}, all},
		"If-Match: \"a\", \"e\"":                   {all, all},
		"If-Match: *":                              {all, all},
		"If-Match: W/\"e\"":                        {other, other},
		"If-Match: \"a\"\r\nRange: bytes=8-":       {other, other},
		"If-Unmodified-Since: " + modified:         {all, all},
		"If-Unmodified-Since: soon":                {all, all},

		"If-Unmodified-Since: Mon, 13 Nov 2023 22:13:20 GMT":         {other, other},
		"Range: bytes=8-\r\nIf-Range: Thu, 01 Jan 1970 00:00:01 GMT": {all, all},
		"If-Modified-Since: Wed, 15 Nov 2023 22:13:20 GMT":           {all, all},
		"If-None-Match: \"a\"\r\nIf-Modified-Since: " + modified:     {all, all},
	} {
		t.Log(fields)
		h := complete.say(get("/", fields)).want(want[0].status, want[0].body)
		equal(t, "header", h.Get("ETag")+h.Get("Last-Modified")+h.Get("Connection"), `"e"`+modified+"keep-alive")
		h = growing.say(get("/", fields)).want(want[1].status, want[1].body)
		equal(t, "validators", h.Get("ETag")+h.Get("Last-Modified"), "Thu, 01 Jan 1970 00:00:01 GMT")
	}
}

func TestTheEndOfAnEmptyFileIsAllOfIt(t *testing.T) {
	connect(t, newApp(serveFile(t, "", false))).say(get("/", "Range: bytes=-5")).want(200, "")
}

// apt closes its connection after an answer with a type and no length.
func TestAFileFromAMirrorKeepsItsTagAndIsNotModifiedWithNoType(t *testing.T) {
	file := serveFile(t, "<html>", false)
	c := connect(t, newApp(func(ctx context.Context, r ports.Request) ports.Answer {
		answer := file(ctx, r)
		answer.Header, answer.Content.ETag = http.Header{"Content-Type": {"text/html"}}, `"a,b"`
		return answer
	}))
	equal(t, "type", c.say(get("/", `If-None-Match: "a,b"`)).want(304, "").Get("Content-Type"), "")
	equal(t, "type", c.say(get("/", `If-None-Match: "a"`)).want(200, "<html>").Get("Content-Type"), "text/html")
}

func TestLargeFileOverHTTPAndHTTPS(t *testing.T) {
	text := strings.Repeat("0123456", 1<<20)
	issuer := httptest.NewTLSServer(nil)
	defer issuer.Close()
	secure := listen(t, issuer.TLS)
	serve(t, secure, newApp(serveFile(t, text, false)))
	trust := &tls.Config{RootCAs: issuer.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs, ServerName: "example.com"}
	for _, c := range []*client{connect(t, newApp(serveFile(t, text, false))), newClient(t, tls.Client(dial(t, secure).Conn, trust))} {
		c.say("HEAD / HTTP/1.1\r\nHost: front\r\nRange: bytes=5-\r\n\r\n", get("/slow"))
		equal(t, "length", c.head(http.MethodHead).ContentLength, int64(len(text)))
		c.want(200, text)
		h := c.say(get("/", "Range: bytes=5-999999")).want(206, text[5:1_000_000])
		equal(t, "range", h.Get("Content-Range"), "bytes 5-999999/7340032")
	}
}

func TestStreams(t *testing.T) {
	for _, version := range []string{"1.0", "1.1"} {
		for _, length := range []int64{-1, 4} {
			stream := func(body io.Reader) *client {
				a := always(ports.Answer{Status: 200, Stream: &ports.Stream{Body: io.NopCloser(body), Length: length}})
				return connect(t, a).say("GET / HTTP/" + version + "\r\nHost: front\r\n\r\n")
			}
			stream(iotest.OneByteReader(strings.NewReader("abcd"))).want(200, "abcd")

			broken := io.MultiReader(strings.NewReader("abcd"), iotest.ErrReader(errors.New("wrong digest")))
			r, err := http.ReadResponse(stream(iotest.DataErrReader(broken)).in, nil)
			if err == nil {
				_, err = io.ReadAll(r.Body)
			}
			if err == nil {
				t.Errorf("HTTP/%s, length %d: a broken stream looks complete", version, length)
			}
		}
	}
}

func TestTexts(t *testing.T) {
	h := connect(t, always(ports.Answer{Status: 503})).say(get("/")).want(503, "Service Unavailable\n")
	equal(t, "type", h.Get("Content-Type")+h.Get("X-Content-Type-Options"), "text/plain; charset=utf-8nosniff")

	header := http.Header{"Location": {"/a\r\nX: y"}, "Content-Length": {"9"}}
	h = connect(t, always(ports.Answer{Status: 302, Header: header, Text: "moved"})).say(get("/")).want(302, "")
	equal(t, "location", h.Get("Location"), "/a  X: y")
}

func TestPage(t *testing.T) {
	c := connect(t, always(ports.Answer{Page: true})).say("HEAD /a HTTP/1.1\r\nHost: front\r\n\r\n", get("/status?x"))
	equal(t, "length", c.head(http.MethodHead).ContentLength, 13)
	equal(t, "type", c.want(200, "<html>front/status").Get("Content-Type"), "text/html; charset=utf-8")
}

func TestTunnelCarriesEarlyBytesAndHalfCloses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	tunnel, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	accepted, err := listener.Accept()
	must(t, err)
	far, a := newClient(t, accepted), always(ports.Answer{Tunnel: tunnel})

	c := connect(t, a).say("CONNECT mirror.example:443 HTTP/1.1\r\nHost: mirror.example\r\n\r\n", get("/early"))
	equal(t, "status", c.head(http.MethodConnect).StatusCode, 200)
	must(t, closeWrite(c.say("late").Conn))
	equal(t, "upload", far.rest(), get("/early")+"late")
	far.say("download").Close()
	equal(t, "download", c.rest(), "download")
	equal(t, "done", <-a.done, "mirror.example:443 200 8 cut=false")
}

func BenchmarkSmallHit(b *testing.B) {
	c := connect(b, &app{answer: serveFile(b, strings.Repeat("x", 5000), false)})
	request := []byte(get("/debian/pool/main/a/a.deb", "User-Agent: wrk"))
	_, _ = c.Write(request)
	head, _ := c.in.Peek(1000)
	answer := make([]byte, strings.Index(string(head), "\r\n\r\n")+4+5000)
	b.ReportAllocs()
	for b.Loop() {
		_, err := io.ReadFull(c.in, answer)
		must(b, err)
		_, _ = c.Write(request)
	}
}
