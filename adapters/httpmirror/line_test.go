package httpmirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"aptriever/domain/span"
	"aptriever/ports"
)

func TestHundredsOfRequestsArePipelined(t *testing.T) {
	for i, x := range send(t, newUpstream(t, Options{}), scripted(t, inBatches(500)), numbered(500)...) {
		equal(t, "closing", wantBody(t, x, fmt.Sprint("/", i)).Closing, false)
	}
}

func TestRequestIsSpelledAsGiven(t *testing.T) {
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI, " ", r.Header) })
	fetch := ports.Fetch{Line: lineTo(m.URL + "/debian"), Path: "a%2bb?c", Range: span.Span{From: 2, To: 5}, Extra: http.Header{"If-Range": {"x"}}}
	x := newUpstream(t, Options{UserAgent: "aptriever/1", Via: "me"}).Send(t.Context(), fetch)
	wantBody(t, x, "/debian/a%2bb?c map[Accept-Encoding:[identity] If-Range:[x] Range:[bytes=2-4] User-Agent:[aptriever/1]]")
}

func TestAnswers(t *testing.T) {
	const partial = "HTTP/1.1 206 Partial\r\nContent-Range: bytes "
	const chunked = "\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n"
	for wire, want := range map[string]any{
		"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nab":  "ab 2 0 2",
		"HTTP/1.1 101 Switch\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nab": errMalformed,
		"HTTP/1.1 206 Partial\r\nContent-Range: Bytes 3-4/9\r\n\r\nab":              "ab 2 3 9",

		"HTTP/1.0 200 OK\r\n\r\nab":                           "ab -1 0 -1",
		partial + "3-4/9\r\nContent-Length: 2\r\n\r\nab":      "ab 2 3 9",
		partial + "3-4/*" + chunked + "0\r\n\r\n":             "ab 2 3 -1",
		partial + "3-5/9" + chunked + "0\r\n\r\n":             io.ErrUnexpectedEOF,
		partial + "3-3/9" + chunked + "0\r\n\r\n":             errWrongLength,
		partial + "3-5/9\r\nContent-Length: 2\r\n\r\nab":      errBadRange,
		partial + "3-4/4\r\nContent-Length: 2\r\n\r\nab":      errBadRange,
		"HTTP/1.1 206 Partial\r\nContent-Length: 2\r\n\r\nab": errBadRange,
		"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nab":      io.ErrUnexpectedEOF,
		"HTTP/1.1 200 OK" + chunked:                           io.ErrUnexpectedEOF,
		"HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", 1<<16): errHeadTooLarge,
		"GET /secret HTTP/1.1\r\n\r\n":                        errMalformed,
		"":                                                    errNoAnswer,
	} {
		line := scripted(t, func(p peer) { p.read(); p.say(wire) })
		r, body, err := read(send(t, newUpstream(t, Options{}), line, "secret")[0])
		if wantErr, ok := want.(error); ok {
			if !errors.Is(err, wantErr) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%.80q: got %v, want %v", wire, err, want)
			}
			continue
		}
		must(t, err)
		equal[any](t, wire, fmt.Sprintf("%s %d %d %d", body, r.Length, r.Offset, r.Total), want)
	}
}

func TestServersThatCloseGetOneRequestAtATime(t *testing.T) {
	for name, first := range map[string]func(peer){
		"says so": func(p peer) {
			p.read()
			p.say("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\n/0")
			p.awaitClose()
		},
		"silently": func(p peer) {
			r := p.read()
			p.read()
			p.answer(r)
			_ = p.Conn.(*net.TCPConn).CloseWrite()
			p.awaitClose()
		},
		"resets": func(p peer) { p.read(); p.read(); _ = p.Conn.(*net.TCPConn).SetLinger(0) },
	} {
		t.Run(name, func(t *testing.T) {
			line := scripted(t, first, func(p peer) {
				r := p.read()
				equal(t, "bytes behind the request", p.in.Buffered(), 0)
				p.answer(r)
			})
			for i, x := range send(t, newUpstream(t, Options{}), line, numbered(5)...) {
				if r := wantBody(t, x, fmt.Sprint("/", i)); i > 0 {
					equal(t, "closing", r.Closing, true)
				}
			}
		})
	}
}

func TestCloseWhileIdleFailsNothing(t *testing.T) {
	for _, farewell := range []string{"", "HTTP/1.1 408 Timeout\r\n\r\n"} {
		u := newUpstream(t, Options{})
		line := scripted(t, func(p peer) { p.answer(p.read()); p.read(); p.say(farewell) }, answerAll)
		wantBody(t, send(t, u, line, "a")[0], "/a")
		equal(t, "closing", wantBody(t, send(t, u, line, "b")[0], "/b").Closing, false)
	}
}

func TestBytesNobodyAskedForAreNoAnswer(t *testing.T) {
	u := newUpstream(t, Options{})
	line := scripted(t, func(p peer) {
		p.read()
		p.say(strings.Repeat("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n/a", 2))
		p.awaitClose()
	}, answerAll)
	wantBody(t, send(t, u, line, "a")[0], "/a")
	wantBody(t, u.Send(t.Context(), ports.Fetch{Line: line, Path: "b", Alone: true}), "/b")
}

func TestAloneSharesThePipelineWithNothing(t *testing.T) {
	u := newUpstream(t, Options{})
	line := scripted(t, func(p peer) {
		for range 3 {
			r := p.read()
			equal(t, "bytes behind "+r.RequestURI, p.in.Buffered(), 0)
			p.answer(r)
		}
	})
	var exchanges []ports.Exchange
	for i, path := range numbered(3) {
		exchanges = append(exchanges, u.Send(t.Context(), ports.Fetch{Line: line, Path: path, Alone: i == 1}))
	}
	for i, x := range exchanges {
		wantBody(t, x, fmt.Sprint("/", i))
	}
}

func TestOnlyALargeUnreadRestCostsTheConnection(t *testing.T) {
	for size, connections := range map[int]int32{20_000: 1, 1 << 20: 2} {
		m := newMirror(t, func(w http.ResponseWriter, r *http.Request) {
			if echoPath(w, r); r.URL.Path == "/unread" {
				_, _ = w.Write(make([]byte, size))
			}
		})
		xs := send(t, newUpstream(t, Options{}), lineTo(m.URL), "unread", "next")
		r, err := xs[0].Await()
		must(t, err)
		r.Body.Close()
		wantBody(t, xs[1], "/next")
		equal(t, "connections", m.connections.Load(), connections)
	}
}

func TestCancellingAStalledRequestFreesThoseBehind(t *testing.T) {
	for _, said := range []string{"", "HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\nab"} {
		u := newUpstream(t, Options{})
		ctx, cancel := context.WithCancel(t.Context())
		line := scripted(t, func(p peer) { p.read(); p.read(); p.say(said); cancel(); p.awaitClose() }, answerAll)
		stalled, behind := u.Send(ctx, ports.Fetch{Line: line}), send(t, u, line, "b")[0]
		_, _, err := read(stalled)
		equal(t, "error", err, context.Canceled)
		wantBody(t, behind, "/b")
	}
}

func TestCloseFailsWhatIsUnderWay(t *testing.T) {
	u, line := newUpstream(t, Options{}), scripted(t, peer.awaitClose)
	before := send(t, u, line, "a")
	u.Close()
	for _, x := range append(before, send(t, u, line, "b")...) {
		_, err := x.Await()
		equal(t, "error", err, errClosed)
	}
}

func TestAnswersNeverMixUnderRedirectsAndCancels(t *testing.T) {
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request) {
		if rest, ok := strings.CutPrefix(r.RequestURI, "/moved"); ok {
			http.Redirect(w, r, rest, http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, strings.Repeat(r.RequestURI, 2000))
	})
	u := newUpstream(t, Options{})
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for i := range 100 {
				ctx, cancel := context.WithCancel(t.Context())
				name := fmt.Sprint(client, "-", i)
				x := u.Send(ctx, ports.Fetch{Line: lineTo(m.URL), Path: strings.Repeat("moved/", rand.N(3)) + name})
				if i%5 == 0 {
					go cancel()
				}
				_, body, err := read(x)
				if body != strings.Repeat("/"+name, 2000) && (ctx.Err() == nil || err == nil) {
					t.Errorf("%s: got %.20q, %v", name, body, err)
				}
				cancel()
			}
		})
	}
	clients.Wait()
}

func TestOnlyABodyThatTheCloseEndsIsUnframed(t *testing.T) {
	for rest, want := range map[string]bool{
		"\r\n/a":                      true,
		"Content-Length: 2\r\n\r\n/a": false,
		"Transfer-Encoding: chunked\r\n\r\n2\r\n/a\r\n0\r\n\r\n": false,
	} {
		line := scripted(t, func(p peer) { p.read(); p.say("HTTP/1.1 200 OK\r\nConnection: close\r\n" + rest) })
		equal(t, rest, wantBody(t, send(t, newUpstream(t, Options{}), line, "a")[0], "/a").Unframed, want)
	}
}
