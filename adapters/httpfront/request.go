package httpfront

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"aptriever/ports"
)

// A request is a parsed head. All its strings share the head's memory.
type request struct {
	ports.Request
	size   int // of the head
	http10 bool
	last   bool // the connection closes after its answer
}

func (r *request) isConnect() bool { return r.Method == http.MethodConnect }
func (r *request) isHead() bool    { return r.Method == http.MethodHead }

// isProxied reports whether the target is a whole URL.
func (r *request) isProxied() bool { return r.Target != "" && r.Target[0] != '/' && !r.isConnect() }

// field is Header.Get for a name in canonical form.
func (r *request) field(name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func parseRequest(head string) (request, *refusal) {
	r := request{size: len(head)}
	first, fields := cutLine(head)
	if refused := r.parseFirstLine(first); refused != nil {
		return r, refused
	}
	if refused := r.parseFields(fields); refused != nil {
		return r, refused
	}
	if refused := r.checkHost(); refused != nil {
		return r, refused
	}
	refused := r.parseFraming()
	return r, refused
}

func (r *request) parseFirstLine(line string) *refusal {
	var version string
	r.Method, line, _ = strings.Cut(line, " ")
	r.Target, version, _ = strings.Cut(line, " ")
	switch major, minor, ok := http.ParseHTTPVersion(version); {
	case !ok || !httpguts.ValidHeaderFieldName(r.Method):
		return malformed("bad request line")
	case major != 1:
		return &refusal{http.StatusHTTPVersionNotSupported, "only HTTP/1.0 and HTTP/1.1 are spoken here"}
	case !r.hasValidTarget():
		return malformed("bad request target")
	default:
		r.http10 = minor == 0
		return nil
	}
}

func (r *request) hasValidTarget() bool {
	switch {
	case r.isConnect():
		u, err := url.ParseRequestURI("http://" + r.Target)
		return err == nil && u.Host == r.Target && u.Port() != ""
	case r.Target == "*":
		return r.Method == http.MethodOptions
	case strings.HasPrefix(r.Target, "/") && !strings.ContainsFunc(r.Target, needsParser):
		return true
	}
	_, err := url.ParseRequestURI(r.Target)
	return err == nil
}

func needsParser(c rune) bool { return c < ' ' || c == 0x7f || c == '%' }

func (r *request) parseFields(fields string) *refusal {
	values := make([]string, strings.Count(fields, "\n")) // one allocation for all
	r.Header = make(http.Header, len(values))
	for i := range values {
		var line string
		line, fields = cutLine(fields)
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return malformed("bad header line")
		}
		name, values[i] = http.CanonicalHeaderKey(name), strings.Trim(value, " \t")
		if earlier := r.Header[name]; earlier != nil {
			r.Header[name] = append(earlier, values[i])
		} else {
			r.Header[name] = values[i : i+1 : i+1]
		}
	}
	return nil
}

func (r *request) checkHost() *refusal {
	switch hosts := r.Header["Host"]; {
	case len(hosts) > 1:
		return malformed("repeated Host")
	case hosts == nil && !r.http10:
		return malformed("no Host")
	case !httpguts.ValidHostHeader(r.field("Host")):
		return malformed("bad Host")
	}
	return nil
}

// parseFraming decides whether another request may follow. A body is never read, so none follows one.
func (r *request) parseFraming() *refusal {
	codings, lengths := r.Header["Transfer-Encoding"], r.Header["Content-Length"]
	if codings != nil && !endsInChunked(codings) {
		return malformed("Transfer-Encoding does not end in chunked")
	}
	hasBody := codings != nil
	for _, text := range lengths {
		length, ok := number(text)
		if !ok || len(lengths) > 1 {
			return malformed("bad or repeated Content-Length")
		}
		hasBody = hasBody || length > 0
	}
	// An HTTP/1.0 proxy on the way would pass keep-alive on without knowing it, and then wait for the close.
	persists := !r.http10 || r.asks("keep-alive") && !r.isProxied()
	r.last = hasBody || r.isConnect() || r.asks("close") || !persists
	return nil
}

func endsInChunked(codings []string) bool {
	list := strings.TrimRight(strings.Join(codings, ","), ", \t")
	return strings.EqualFold(strings.Trim(list[strings.LastIndexByte(list, ',')+1:], " \t"), "chunked")
}

func (r *request) asks(option string) bool {
	return httpguts.HeaderValuesContainsToken(r.Header["Connection"], option)
}

func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}

func number(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int64(n), err == nil
}
