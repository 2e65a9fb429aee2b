package rig

import (
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"testing"
)

// A Proxy is a site's plain forwarding proxy. It reaches only the mirrors it
// was given, by address or by public name, and records what it is asked.
type Proxy struct {
	journal
	URL     string
	mirrors []*Mirror
}

// NewProxy starts a proxy in front of some mirrors.
func NewProxy(t testing.TB, mirrors ...*Mirror) *Proxy {
	l := listen()
	p := &Proxy{URL: "http://" + l.Addr().String(), mirrors: mirrors}
	serve(t, l, p.handle)
	return p
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	w = p.record(w, r)
	i := slices.IndexFunc(p.mirrors, func(m *Mirror) bool { return m.answersTo(r.URL.Host) })
	switch {
	case i < 0:
		http.Error(w, "no such host", http.StatusBadGateway)
	case r.Method == http.MethodConnect:
		tunnel(w, p.mirrors[i].Host())
	default:
		forward(w, r, p.mirrors[i].Host())
	}
}

func forward(w http.ResponseWriter, r *http.Request, host string) {
	relay := httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Host = host },
		Transport:    transport(),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { badGateway(w, err) },
	}
	relay.ServeHTTP(w, r)
}

func tunnel(w http.ResponseWriter, host string) {
	server, err := net.Dial("tcp", host)
	if err != nil {
		badGateway(w, err)
		return
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	check(err)
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	go copyAndClose(server, buffered.Reader)
	copyAndClose(client, server)
}

func copyAndClose(to net.Conn, from io.Reader) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

func badGateway(w http.ResponseWriter, err error) { http.Error(w, err.Error(), http.StatusBadGateway) }
