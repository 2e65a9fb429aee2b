package httpmirror

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"aptriever/domain/span"
	"aptriever/ports"
)

func redirectTo(base string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, base+r.RequestURI, http.StatusFound) }
}

func TestRedirectedRequestsArePipelinedToo(t *testing.T) {
	origin := newMirror(t, redirectTo(scripted(t, inBatches(50)).Base.String()))
	for i, x := range send(t, newUpstream(t, Options{}), lineTo(origin.URL), numbered(50)...) {
		wantBody(t, x, fmt.Sprint("/", i))
	}
	equal(t, "connections to the origin", origin.connections.Load(), 1)
}

func TestRedirectTakesTheOpenConnection(t *testing.T) {
	u, target := newUpstream(t, Options{}), newMirror(t, echoPath)
	line := lineTo(target.URL)
	line.Addr = loopback
	_, err := u.Dial(t.Context(), line)
	must(t, err)
	wantBody(t, send(t, u, lineTo(newMirror(t, redirectTo(target.URL)).URL), "a")[0], "/a")
	equal(t, "connections", target.connections.Load(), 1)
}

func TestNoOrderOfAwaitsDeadlocks(t *testing.T) {
	for _, size := range []int{10, aheadLimit * 2} {
		padding := strings.Repeat("x", size)
		m := newMirror(t, func(w http.ResponseWriter, r *http.Request) {
			if r.RequestURI == "/moved" {
				http.Redirect(w, r, "0", http.StatusFound)
				return
			}
			_, _ = io.WriteString(w, r.RequestURI+padding)
		})
		for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 0, 2}} {
			xs := send(t, newUpstream(t, Options{}), lineTo(m.URL), "moved", "1", "2")
			for _, i := range order {
				wantBody(t, xs[i], fmt.Sprint("/", i, padding))
			}
		}
	}
}

func TestOnlyTheSameOriginGetsCredentials(t *testing.T) {
	u := newUpstream(t, Options{})
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header["Authorization"], r.Header["Range"], r.Header["If-Range"])
	}
	secure := newSecureMirror(t, u, echo).URL
	for target, want := range map[string]string{
		newMirror(t, echo).URL: "[] [bytes=0-0] [x]",
		secure:                 "[secret] [bytes=0-0] [x]",
		strings.Replace(secure, "127.0.0.1", "example.com", 1): "[] [bytes=0-0] [x]",
	} {
		extra := http.Header{"Authorization": {"secret"}, "If-Range": {"x"}}
		line := lineTo(newMirror(t, redirectTo(target)).URL)
		wantBody(t, u.Send(t.Context(), ports.Fetch{Line: line, Range: span.Span{To: 1}, Extra: extra}), want)
		equal(t, "the caller's header", len(extra), 2)
	}
}

func TestUpgradeToHTTPSIsRemembered(t *testing.T) {
	u := newUpstream(t, Options{})
	secure := newSecureMirror(t, u, echoPath)
	var asked atomic.Int32
	line := lineTo(newMirror(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		redirectTo(secure.URL)(w, r)
	}).URL)
	line.Addr = loopback
	for _, path := range numbered(3) {
		wantBody(t, send(t, u, line, path)[0], "/"+path)
	}
	equal(t, "plain requests", asked.Load(), 1)
	equal(t, "https connections", secure.connections.Load(), 1)
}

func TestAnUpgradeIsForgottenWhenHTTPSFails(t *testing.T) {
	u := newUpstream(t, Options{})
	secure := newSecureMirror(t, u, echoPath)
	var withdrawn atomic.Bool
	line := lineTo(newMirror(t, func(w http.ResponseWriter, r *http.Request) {
		if withdrawn.Load() {
			echoPath(w, r)
		} else {
			redirectTo(secure.URL)(w, r)
		}
	}).URL)
	wantBody(t, send(t, u, line, "a")[0], "/a")
	withdrawn.Store(true)
	secure.Close()
	if _, _, err := read(send(t, u, line, "b")[0]); err == nil {
		t.Error("the closed server answered")
	}
	wantBody(t, send(t, u, line, "c")[0], "/c")
}

func TestBadRedirects(t *testing.T) {
	u := newUpstream(t, Options{})
	for base, want := range map[string]error{
		newMirror(t, redirectTo("")).URL:                               errTooManyRedirects,
		newMirror(t, redirectTo("ftp://mirror.example")).URL:           errBadLocation,
		newSecureMirror(t, u, redirectTo("http://mirror.example")).URL: errDowngrade,
	} {
		_, err := send(t, u, lineTo(base), "a")[0].Await()
		equal(t, "error", err, want)
	}
}

func TestPublicHostNeverLeadsToAPrivateOne(t *testing.T) {
	u, private := newUpstream(t, Options{}), newMirror(t, echoPath)
	public := lineTo(strings.Replace(newMirror(t, redirectTo(private.URL)).URL, "127.0.0.1", "public.example", 1))
	public.Addr = netip.MustParseAddr("192.0.2.1")
	dialled := dialLoopbackInstead(u)
	if _, err := send(t, u, public, "a")[0].Await(); !errors.Is(err, ports.ErrForbidden) || !strings.HasPrefix(err.Error(), "redirect to 127.0.0.1") {
		t.Errorf("got %v", err)
	}
	equal(t, "dialled only the public host", slices.Equal(*dialled, []netip.Addr{public.Addr}), true)
}
