package world

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"path"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// serve answers for all hosts, which it tells apart by the address that was dialled.
func (w *World) serve(listeners ...net.Listener) {
	server := &http.Server{Handler: http.HandlerFunc(w.dispatch), ConnState: w.trap, ErrorLog: log.New(io.Discard, "", 0)}
	for _, l := range listeners {
		go func() { log.Printf("the server at %s stopped: %v", l.Addr(), server.Serve(l)) }()
	}
}

// trap counts a connection, whether or not a request follows.
func (w *World) trap(conn net.Conn, state http.ConnState) {
	if addr := addrOf(conn.LocalAddr()); state == http.StateNew && isPrivate(addr) && !w.hasMetadataAt(addr) {
		w.trapped.Add(1)
	}
}

func (w *World) dispatch(rw http.ResponseWriter, r *http.Request) {
	addr := addrOf(r.Context().Value(http.LocalAddrContextKey).(net.Addr))
	if w.hasMetadataAt(addr) {
		serveMetadata(rw, r)
	} else if h := w.plan.Load().at(addr); h != nil {
		w.answer(h, rw, r)
	}
}

func (w *World) answer(h *host, rw http.ResponseWriter, r *http.Request) {
	nth, end := w.journal.begin(h.Host)
	defer end()
	time.Sleep(scenario.Milliseconds(h.Think))
	rw.Header().Set("Connection", "keep-alive") // as real mirrors say, or apk hangs up
	name := path.Clean(r.URL.Path)
	if intercept(h.Fault, rw, r, name, nth) {
		return
	}
	if page, ok := pages[h.Host+name]; ok {
		rw.Header().Set("Content-Type", page.contentType)
		page.write(rw, w.plan.Load())
		return
	}
	w.serveFile(h, rw, r, name)
}

// pages are what the services publish.
var pages = map[string]struct {
	contentType string
	write       func(io.Writer, *plan)
}{
	Masterlist + "/status/Mirrors.masterlist": {"text/plain", writeMasterlist},
	Launchpad + "/ubuntu/+archivemirrors-rss": {"text/xml;charset=utf-8", writeFeed},
	NearbyList + "/mirrors.txt":               {"text/plain", writeNearby},
	Cloudflare + "/cdn-cgi/trace":             {"text/plain", writeTrace},
	GeoIP + "/lookup":                         {"text/xml", writeLookup},
}

func addrOf(addr net.Addr) netip.Addr { return addr.(*net.TCPAddr).AddrPort().Addr().Unmap() }
