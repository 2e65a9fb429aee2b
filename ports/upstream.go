package ports

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"aptriever/domain/address"
	"aptriever/domain/span"
)

// Upstream's errors that change what happens next. Any other is a refused, cut or malformed exchange.
var (
	ErrForbidden   = errors.New("the address policy forbids it")
	ErrUnreachable = errors.New("unreachable") // no route, or the kernel gave up: the link may be at fault
	ErrLeadsOut    = errors.New("it leads out of the base URL")
)

// Upstream talks to mirrors. It has no timeouts of its own: the domain decides when to give up, and cancels.
type Upstream interface {
	// Dial makes sure that a line is connected, and gives the round-trip time of its TCP handshake.
	Dial(ctx context.Context, line Line) (time.Duration, error)
	// Send queues a request on its line and returns at once. A line's requests go out in the order of the calls.
	// Each gets an answer or an error of its own: those behind a broken one are sent again on a new connection.
	// Cancelling ctx withdraws the request, at the price of the connection if it has gone out.
	Send(ctx context.Context, request Fetch) Exchange
	// Tunnel opens a raw connection to host:port.
	Tunnel(ctx context.Context, hostPort string, reach address.Reach) (net.Conn, error)
	// Proxied reports whether a URL goes through the parent proxy, which then resolves its name.
	Proxied(u *url.URL) bool
	// IsOwn reports whether this process listens at an address, which is never dialled.
	IsOwn(to netip.AddrPort) bool
}

// A Line is one kept connection. Lines are the same if their Base's scheme and host, Addr, Egress and Slot are.
type Line struct {
	Base   *url.URL
	Addr   netip.Addr // zero: any address of the host, or the parent proxy
	Egress netip.Addr // zero: unbound
	Slot   int        // 0, but for a sole origin's further connections
	Reach  address.Reach
}

// A Fetch is one request.
type Fetch struct {
	Line  Line
	Path  string      // escaped, perhaps with a query; follows the line's Base and a slash
	Range span.Span   // empty: the whole file
	Extra http.Header // validators, cache control, and Authorization, which no redirect takes to another origin
	Brief bool        // a probe: its connection is not kept for long
	Alone bool        // the answer cannot be checked, so nothing else may be in the pipeline with it
	Head  bool        // the answer is to have no body
	// Confined refuses a redirect to anywhere but under the line's Base, before it is followed.
	Confined bool
}

// An Exchange is a Fetch under way.
type Exchange interface {
	// Await gives the answer at the end of all redirects. It must be called once, and the body closed:
	// the answers behind it wait until then. Closing a body with much of it unread costs the connection.
	Await() (*Response, error)
}

// A Response is a mirror's answer.
type Response struct {
	Status   int
	Header   http.Header
	Length   int64  // of Body; -1: unknown
	Offset   int64  // where in the file Body starts
	Total    int64  // the file's size; -1: unknown
	Moved    string // the path of the last redirect, escaped; "": there was none
	Closing  bool   // the server does not keep connections: it has closed one after its first answer
	Unframed bool   // Body ends only by the connection's closing, so a cut looks like its end
	Body     io.ReadCloser
}
