package ports

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"

	"aptriever/domain/status"
)

// A Handler is the application, as the front sees it.
type Handler interface {
	Connect(client netip.Addr) Session
}

// A Session is one client connection.
type Session interface {
	// Expect announces a request as soon as it is read, which may be long before its turn.
	// Calls come one at a time, in order, and do not wait for the network.
	Expect(request Request) Reply
	// Close follows the last reply's Done.
	Close()
}

// A Request is what a client asked.
type Request struct {
	Method string
	Target string // as the client spelled it: a path, a URL, or host:port for CONNECT
	Header http.Header
}

// A Reply is the future answer to a request.
type Reply interface {
	// Ready reports whether Await would return without waiting for the network.
	Ready() bool
	// Await is called at most once, when it is the request's turn. ctx ends when the client leaves.
	Await(ctx context.Context) Answer
	// Done is called exactly once. A status of 0 means that the client left first, and err that the answer was cut.
	Done(status int, bodyBytes int64, err error)
}

// An Answer is one of: a Content, a Stream, a Tunnel, a Page, or a Status with a Text.
type Answer struct {
	Status int
	Header http.Header // may be nil
	Text   string

	Content *Content
	Stream  *Stream
	Tunnel  net.Conn
	Page    bool // one of aptriever's own pages
}

// Content is a file. The front applies HEAD, Range and the conditional headers, and closes Body.
type Content struct {
	Body     io.ReadSeekCloser // Read may wait for a fill until Await's ctx ends; an error cuts the connection
	Size     int64
	Modified time.Time // If-Modified-Since and If-Range match only exactly this time
	ETag     string    // with its quotes
	Growing  bool      // not verified yet: no validator matches it, and what Read gives is sent on at once
}

// A Stream is a body that is passed on as it comes, under the Answer's Status. The front closes Body.
type Stream struct {
	Body   io.ReadCloser // an error from it cuts the connection
	Length int64         // -1: unknown
}

// A Monitor is the application, as its own pages see it.
type Monitor interface {
	// Status is cheap enough to be called several times a second.
	Status(client netip.Addr) status.Snapshot
}
