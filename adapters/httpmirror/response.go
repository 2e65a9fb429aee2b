package httpmirror

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"aptriever/ports"
)

const (
	headLimit = 64 << 10
	// Small, since hundreds of probed mirrors each keep one, and since larger reads go around it.
	readBufferSize = 8 << 10
)

// These quote nothing, because a server may echo a secret path.
var (
	errMalformed    = errors.New("malformed answer")
	errHeadTooLarge = errors.New("the answer's header is larger than 64 KiB")
	errBadRange     = errors.New("malformed or multipart range in the answer")
)

// A reader reads answers from a connection.
type reader struct {
	*bufio.Reader
	meter meter
}

func newReader(source io.Reader) *reader {
	r := &reader{meter: meter{source: source, left: math.MaxInt64}}
	r.Reader = bufio.NewReaderSize(&r.meter, readBufferSize)
	return r
}

// readHead skips interim answers, which count towards the limit.
func (r *reader) readHead(method string) (*http.Response, error) {
	r.meter.left = headLimit - int64(r.Buffered())
	defer func() { r.meter.left = math.MaxInt64 }()
	for {
		head, err := http.ReadResponse(r.Reader, &http.Request{Method: method})
		switch {
		case err != nil:
			return nil, cmp.Or(classify(r.meter.err), errMalformed)
		case head.StatusCode < http.StatusContinue, head.StatusCode == http.StatusSwitchingProtocols:
			return nil, errMalformed // neither is followed by an answer
		case head.StatusCode >= http.StatusOK:
			return head, nil
		}
	}
}

// A meter bounds a head, and keeps the cause of a failure that the parser would report as bad syntax.
type meter struct {
	source io.Reader
	left   int64
	err    error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.left <= 0 {
		m.err = errHeadTooLarge
		return 0, m.err
	}
	n, err := m.source.Read(p[:min(int64(len(p)), m.left)])
	m.left -= int64(n)
	if m.err = err; errors.Is(err, io.EOF) {
		m.err = io.ErrUnexpectedEOF
	}
	return n, err
}

func responseOf(head *http.Response, b *body) (*ports.Response, error) {
	r := &ports.Response{Status: head.StatusCode, Header: head.Header, Length: bodyLength(head), Total: -1, Body: b}
	switch head.StatusCode {
	case http.StatusOK:
		r.Total = head.ContentLength
	case http.StatusPartialContent:
		if err := placePart(r); err != nil {
			return nil, err
		}
		b.left = r.Length
	}
	r.Unframed = r.Length < 0 && len(head.TransferEncoding) == 0
	return r, nil
}

// bodyLength is the Content-Length, but for an answer to HEAD, where that describes a body that is not sent.
func bodyLength(head *http.Response) int64 {
	if head.Request.Method == http.MethodHead {
		return 0
	}
	return head.ContentLength
}

// placePart reads "Content-Range: bytes first-last/total". A multipart answer has none.
func placePart(r *ports.Response) error {
	text, inBytes := strings.CutPrefix(strings.ToLower(r.Header.Get("Content-Range")), "bytes ")
	bounds, totalText, _ := strings.Cut(text, "/")
	firstText, lastText, _ := strings.Cut(bounds, "-")
	first, last, total := number(firstText), number(lastText), number(totalText)
	length := last - first + 1
	if !inBytes || first < 0 || length <= 0 || totalText != "*" && total <= last || r.Length >= 0 && r.Length != length {
		return errBadRange
	}
	r.Offset, r.Length, r.Total = first, length, total
	return nil
}

// number gives -1 for what is none.
func number(text string) int64 {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return -1
	}
	return int64(n)
}
