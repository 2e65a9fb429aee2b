package rig

import (
	"net/http"
	"strings"
	"sync"
)

// A Request is what a server was asked, and how much it has answered so far.
type Request struct {
	Method string
	Target string // as it was spelled on the wire
	Path   string // decoded
	Header http.Header
	Status int
	Bytes  int // of the body
}

// Requests are in order of arrival.
type Requests []Request

// Bytes returns the size of all their answers' bodies.
func (rs Requests) Bytes() (total int) {
	for _, r := range rs {
		total += r.Bytes
	}
	return total
}

// String lists the requests briefly, for a failure message.
func (rs Requests) String() string {
	var text strings.Builder
	for _, r := range rs {
		text.WriteString("\n\t" + r.Method + " " + r.Target + " " + r.Header.Get("Range") + ": " + http.StatusText(r.Status))
	}
	return text.String()
}

type journal struct {
	lock     sync.Mutex
	requests []*Request
}

// Requests returns those whose path contains a text; with "", all.
func (j *journal) Requests(containing string) (found Requests) {
	j.locked(func() {
		for _, r := range j.requests {
			if strings.Contains(r.Path, containing) {
				found = append(found, *r)
			}
		}
	})
	return found
}

// Forget drops the requests recorded so far.
func (j *journal) Forget() { j.locked(func() { j.requests = nil }) }

// record notes a request, and returns a writer that notes its answer. That
// writer buffers nothing, so an answer that stalls or is cut has really been
// sent up to there.
func (j *journal) record(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
	entry := &Request{Method: r.Method, Target: r.RequestURI, Path: r.URL.Path, Header: r.Header.Clone()}
	j.locked(func() { j.requests = append(j.requests, entry) })
	return tap{
		ResponseWriter: w,
		header:         func(status int) { j.locked(func() { entry.Status = status }) },
		body: func(p []byte) (int, error) {
			// Counted first: the client may have it, and the test look, before Write returns.
			j.locked(func() { entry.Bytes += len(p) })
			n, err := w.Write(p)
			if err != nil {
				return n, err
			}
			return n, http.NewResponseController(w).Flush()
		},
	}
}

func (j *journal) locked(do func()) {
	j.lock.Lock()
	defer j.lock.Unlock()
	do()
}

// A tap sees a response's header before it is sent, or takes over its body.
type tap struct {
	http.ResponseWriter
	header func(status int)
	body   func([]byte) (int, error)
}

func (t tap) WriteHeader(status int) {
	if t.header != nil {
		t.header(status)
	}
	t.ResponseWriter.WriteHeader(status)
}

func (t tap) Write(p []byte) (int, error) {
	if t.body != nil {
		return t.body(p)
	}
	return t.ResponseWriter.Write(p)
}

func (t tap) Unwrap() http.ResponseWriter { return t.ResponseWriter }
