package httpmirror

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"aptriever/ports"
)

func FuzzAnAnswersBodyLiesWithinItsFile(f *testing.F) {
	f.Add("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nab", false)
	f.Add("HTTP/1.1 206 Partial\r\nContent-Range: bytes 3-4/9\r\nContent-Length: 2\r\n\r\nab", false)
	f.Add("HTTP/1.1 206 Partial\r\nContent-Range: bytes 3-4/*\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n", false)
	f.Add("HTTP/1.1 304 Same\r\nContent-Length: 2\r\n\r\nab", false)
	f.Add("HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nab", true)
	f.Fuzz(func(t *testing.T, wire string, onlyHead bool) {
		head, err := newReader(strings.NewReader(wire)).readHead((&request{head: onlyHead}).method())
		if err != nil {
			return
		}
		b := &body{conn: &conn{returned: make(chan error, 1)}, source: head.Body, left: bodyLength(head)}
		r, err := responseOf(head, b)
		if err != nil {
			return
		}
		n, err := io.Copy(io.Discard, b)
		if r.Length >= 0 && (n > r.Length || n < r.Length && err == nil) || onlyHead && n > 0 {
			t.Errorf("%d bytes and %v come of %+v", n, err, r)
		}
		if r.Status < http.StatusOK || r.Offset < 0 || r.Total >= 0 && r.Offset+n > r.Total {
			t.Errorf("%d bytes come of %+v", n, r)
		}
	})
}

func FuzzARedirectGivesOneRequestWithinItsBounds(f *testing.F) {
	f.Add("b c?d e#f", false)
	f.Add("https://me:secret@[::1]:8443/%2b", false)
	f.Add("//A.example:443/debian/pool/%2e%2e/a", true)
	f.Fuzz(func(t *testing.T, location string, confined bool) {
		r := requestOf(ports.Fetch{Line: lineTo("https://a.example/debian"), Path: "pool/a", Confined: confined})
		next, err := r.resolve(location)
		if err != nil {
			return
		}
		if r.origin, r.target = originOf(next), targetOf(next); r.validate() != nil {
			return
		}
		var out bytes.Buffer
		Options{}.envelope(r.origin, &socket{}).write(&out, &r)
		if !r.secure || bytes.Count(out.Bytes(), []byte("\n")) != 5 {
			t.Fatalf("%+v is asked %q", r.origin, out.String())
		}
		if sent, err := http.ReadRequest(bufio.NewReader(&out)); confined && (err != nil || !isUnderBase(sent.Host, sent.URL)) {
			t.Errorf("%+v is asked for %q: %v", r.origin, r.target, err)
		}
	})
}

func isUnderBase(host string, u *url.URL) bool {
	return host == "a.example" && strings.HasPrefix(path.Clean(u.Path)+"/", "/debian/")
}
