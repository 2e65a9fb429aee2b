package httpfront

import (
	"bufio"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"aptriever/ports"
)

// hear gives the requests that an inbox finds in a stream, up to its last, or to one that is refused.
func hear(stream io.Reader) (requests []request) {
	for in := new(inbox); ; {
		switch r, refused := in.next(); {
		case refused != nil:
			return requests
		case r.last:
			return append(requests, r)
		case r.Method != "":
			requests = append(requests, r)
		case in.fill(stream) != nil:
			return requests
		}
	}
}

// Requests must not depend on how their bytes arrive, and must begin and end where net/http finds them.
func FuzzRequests(f *testing.F) {
	f.Add(get("/a", "Range: bytes=2-", `If-Range: "e"`) + "\r\n" + get("http://m/%2b", "If-Modified-Since: "+modified))
	f.Add(get("/a", "Content-Length: 0", `If-Match: W/"a", *`) + get("/b", "Transfer-Encoding: chunked") + get("/c"))
	f.Add("HEAD / HTTP/1.0\nConnection: keep-alive\nRange: bytes=-3\n\nCONNECT [::1]:443 HTTP/1.0\r\n\r\n")
	f.Fuzz(func(t *testing.T, stream string) {
		requests := hear(strings.NewReader(stream))
		if slowly := hear(iotest.OneByteReader(strings.NewReader(stream))); !reflect.DeepEqual(requests, slowly) {
			t.Fatalf("at once: %+v\nbyte by byte: %+v", requests, slowly)
		}
		for _, r := range requests {
			stream = expectSameFraming(t, r, strings.TrimLeft(stream, "\r\n"))
			expectPartWithinFile(t, r)
		}
	})
}

// expectSameFraming gives what follows the request.
func expectSameFraming(t *testing.T, ours request, stream string) string {
	if ours.Header["Transfer-Encoding"] != nil && ours.last {
		return "" // net/http refuses any coding before chunked
	}
	in := bufio.NewReader(strings.NewReader(stream))
	theirs, err := http.ReadRequest(in)
	must(t, err)
	equal(t, "request", ours.Method+" "+ours.Target, theirs.Method+" "+theirs.RequestURI)
	if !ours.last && (theirs.Close || theirs.ContentLength != 0) {
		t.Errorf("another request may not follow %+v", theirs)
	}
	rest, _ := io.ReadAll(in)
	return string(rest)
}

func expectPartWithinFile(t *testing.T, r request) {
	file := &ports.Content{Size: 10, Modified: time.Unix(1_700_000_000, 0), ETag: `"e"`}
	status, part := r.choose(file)
	if status < http.StatusMultipleChoices && (part.From < 0 || part.Empty() || part.To > file.Size) {
		t.Errorf("%d with %v of %d bytes", status, part, file.Size)
	}
}
