package httpmirror

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"aptriever/domain/address"
	"aptriever/domain/span"
	"aptriever/ports"
)

var errBadTarget = errors.New("the path has a space or a control character")

// A request is what an exchange asks next. A redirect rewrites it.
type request struct {
	route
	reach     address.Reach
	target    string // escaped path and query
	part      span.Span
	extra     http.Header
	alone     bool
	brief     bool
	head      bool
	within    string // the path that redirects must stay under, with its last slash; "": any place will do
	dialOnly  bool   // it is answered by the connection's being there
	redirects int
}

func requestOf(f ports.Fetch) request {
	base := strings.TrimSuffix(f.Line.Base.EscapedPath(), "/") + "/"
	r := request{
		route:  routeOf(f.Line),
		reach:  f.Line.Reach,
		target: base + f.Path,
		part:   f.Range,
		extra:  f.Extra,
		alone:  f.Alone,
		brief:  f.Brief,
		head:   f.Head,
	}
	if f.Confined {
		r.within = strings.TrimSuffix(f.Line.Base.Path, "/") + "/"
	}
	return r
}

func (r *request) method() string {
	if r.head {
		return http.MethodHead
	}
	return http.MethodGet
}

func (r *request) validate() error {
	switch {
	case r.port == 0:
		return errBadOrigin
	case !isPrintable(r.target):
		return errBadTarget
	}
	return nil
}

// An envelope is the text around the target that all requests on a connection share.
type envelope struct{ before, after string }

func (o Options) envelope(to origin, s *socket) envelope {
	start, header := " ", http.Header{}
	if s.proxy != nil && !to.secure {
		start, header = " http://"+to.authority(), proxyHeader(s.proxy)
		if o.Via != "" {
			header.Set("Via", "1.1 "+o.Via)
		}
	}
	header.Set("User-Agent", o.UserAgent)
	header.Set("Accept-Encoding", "identity") // to say nothing would allow any coding
	after := bytes.NewBufferString(" HTTP/1.1\r\nHost: " + to.authority() + "\r\n")
	_ = header.Write(after)
	return envelope{start, after.String()}
}

func (e envelope) write(out *bytes.Buffer, r *request) {
	out.WriteString(r.method())
	out.WriteString(e.before)
	out.WriteString(r.target)
	out.WriteString(e.after)
	if !r.part.Empty() {
		fmt.Fprintf(out, "Range: bytes=%d-%d\r\n", r.part.From, r.part.To-1)
	}
	_ = r.extra.Write(out)
	out.WriteString("\r\n")
}
