package httpmirror

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/ports"
)

func dialLoopbackInstead(u *Upstream) (asked *[]netip.Addr) {
	asked = new([]netip.Addr)
	u.dialer.dialTCP = func(ctx context.Context, from, to netip.AddrPort) (net.Conn, error) {
		*asked = append(*asked, to.Addr())
		return dialTCP(ctx, from, netip.AddrPortFrom(loopback, to.Port()))
	}
	return asked
}

func dialPipes(u *Upstream, script func(peer)) {
	u.dialer.dialTCP = func(context.Context, netip.AddrPort, netip.AddrPort) (net.Conn, error) {
		near, far := net.Pipe()
		go script(peer{far, bufio.NewReader(far)})
		return near, nil
	}
}

func wantForbidden(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ports.ErrForbidden) || !strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("got %v, want a refusal that names the address", err)
	}
}

func TestPolicyHoldsForEachRequest(t *testing.T) {
	u, m := newUpstream(t, Options{}), newMirror(t, echoPath)
	allowed, stranger := lineTo(m.URL), lineTo(m.URL)
	stranger.Reach = address.Reach{}
	for range 2 { // on a new connection, and on a kept one
		refused, served := send(t, u, stranger, "a")[0], send(t, u, allowed, "b")[0]
		_, err := refused.Await()
		wantForbidden(t, err)
		wantBody(t, served, "/b")
	}
	_, err := u.Tunnel(t.Context(), stranger.Base.Host, stranger.Reach)
	wantForbidden(t, err)
	equal(t, "connections", m.connections.Load(), 1)
}

func TestOwnListenerIsNeitherMirrorNorProxy(t *testing.T) {
	own, other := lineTo(newMirror(t, echoPath).URL), lineTo(newMirror(t, echoPath).URL)
	wildcard := netip.MustParseAddrPort("[::]:" + own.Base.Port())
	for _, host := range []string{"127.0.0.1", "localhost", "this.example"} {
		u := newUpstream(t, Options{
			Listeners: func() []netip.AddrPort { return []netip.AddrPort{wildcard} },
			Proxy:     config.Proxy{HTTP: "http://" + host + ":" + own.Base.Port()},
		})
		_, err := u.Dial(t.Context(), own)
		wantForbidden(t, err)
		named := lineTo("http://mirror.example:" + other.Base.Port())
		wantBody(t, send(t, u, named, "a")[0], "/a")
		equal(t, "proxied", u.Proxied(named.Base), false)
	}
}

func TestPlainRequestsThroughAProxy(t *testing.T) {
	proxy := scripted(t, func(p peer) {
		r := p.read()
		equal(t, "header", fmt.Sprint(r.Header), "map[Accept-Encoding:[identity] Proxy-Authorization:[Basic YTpi] User-Agent:[ua] Via:[1.1 me]]")
		p.answer(r)
	})
	u := newUpstream(t, Options{UserAgent: "ua", Via: "me", Proxy: config.Proxy{HTTP: "http://a:b@" + proxy.Base.Host, Except: "near.example"}})
	wantBody(t, send(t, u, lineTo("http://mirror.example/debian"), "a")[0], "http://mirror.example/debian/a")
	equal(t, "an exception is proxied", u.Proxied(lineTo("http://near.example").Base), false)

	literal := ports.Line{Base: lineTo("http://10.0.0.1").Base}
	_, err := u.Dial(t.Context(), literal)
	equal(t, "a private literal is forbidden", errors.Is(err, ports.ErrForbidden), true)
}

func TestTunnelThroughAProxy(t *testing.T) {
	proxy := scripted(t, func(p peer) {
		equal(t, "target", p.read().RequestURI, "mirror.example:443")
		p.say("HTTP/1.1 200 OK\r\n\r\nearly ")
		upload, _ := io.ReadAll(p.in)
		p.say(string(upload))
	}, func(p peer) { p.read(); p.say("HTTP/1.1 407 Who\r\n\r\n") })
	u := newUpstream(t, Options{MaxRate: 1 << 20, Proxy: config.Proxy{HTTPS: proxy.Base.String()}})
	c, err := u.Tunnel(t.Context(), "mirror.example:443", address.Reach{})
	must(t, err)
	defer c.Close()
	_, _ = io.WriteString(c, "late")
	must(t, c.(interface{ CloseWrite() error }).CloseWrite())
	got, _ := io.ReadAll(c)
	equal(t, "download", string(got), "early late")

	_, err = u.Dial(t.Context(), lineTo("https://mirror.example"))
	equal(t, "refusal", fmt.Sprint(err), "parent proxy: CONNECT mirror.example:443 was answered with 407")
}

func TestNoRouteIsUnreachable(t *testing.T) {
	for errno, want := range map[syscall.Errno]bool{syscall.ENETUNREACH: true, syscall.ETIMEDOUT: true, syscall.ECONNREFUSED: false} {
		u := newUpstream(t, Options{})
		u.dialer.dialTCP = func(context.Context, netip.AddrPort, netip.AddrPort) (net.Conn, error) { return nil, errno }
		_, err := u.Dial(t.Context(), lineTo("http://mirror.example"))
		equal(t, errno.Error(), errors.Is(err, ports.ErrUnreachable), want)
	}
}

func TestDialIsSharedAndEndsWithItsLastWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, dials := newUpstream(t, Options{}), make(chan context.Context, 2)
		u.dialer.dialTCP = func(ctx context.Context, _, _ netip.AddrPort) (net.Conn, error) {
			dials <- ctx
			<-ctx.Done()
			return nil, ctx.Err()
		}
		began := time.Now()
		for _, patience := range []time.Duration{time.Second, time.Minute} {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			u.Send(ctx, ports.Fetch{Line: lineTo("http://mirror.example")})
		}
		<-(<-dials).Done()
		equal(t, "dialled for", time.Since(began), time.Minute)
		equal(t, "further dials", len(dials), 0)
	})
}

func TestIdleLineIsClosedAndForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, closed, began := newUpstream(t, Options{}), make(chan time.Time), time.Now()
		dialPipes(u, func(p peer) { answerAll(p); closed <- time.Now() })
		wantBody(t, send(t, u, lineTo("http://mirror.example"), "a")[0], "/a")
		equal(t, "kept for", (<-closed).Sub(began), idleLimit)
		synctest.Wait()
		equal(t, "lines", len(u.lines), 0)
	})
}

func TestWithdrawnRequestNeitherCutsNorWedgesItsLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, line := newUpstream(t, Options{}), lineTo("http://mirror.example")
		dialPipes(u, func(p peer) {
			r := p.read()
			time.Sleep(time.Minute)
			p.answer(r)
			p.awaitClose()
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		before := send(t, u, line, "a")[0]
		u.Send(ctx, ports.Fetch{Line: line, Path: "never-answered"})
		behind := send(t, u, line, "b")[0]
		wantBody(t, before, "/a")
		wantBody(t, behind, "/b")
	})
}

func TestMaxRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, began, path := newUpstream(t, Options{MaxRate: 100_000}), time.Now(), strings.Repeat("x", 1_000_000)
		dialPipes(u, answerAll)
		wantBody(t, send(t, u, lineTo("http://mirror.example"), path)[0], "/"+path)
		equal(t, "took", time.Since(began).Round(time.Second), 10*time.Second)
	})
}
