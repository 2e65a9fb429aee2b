package rig

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// A Response is a complete answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	t      testing.TB
}

// Get asks for a URL as a client that is not apt. It follows no redirect.
// Headers are written "Name: value".
func Get(t testing.TB, url string, headers ...string) Response {
	t.Helper()
	return read(t, Open(t, http.MethodGet, url, headers...))
}

// Head is like [Get].
func Head(t testing.TB, url string, headers ...string) Response {
	t.Helper()
	return read(t, Open(t, http.MethodHead, url, headers...))
}

// Open is like [Get], but returns as soon as the header is there. The body is
// closed when the test ends.
func Open(t testing.TB, method, url string, headers ...string) *http.Response {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), method, url, nil))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	client := http.Client{Transport: transport(), Timeout: patience, CheckRedirect: stayPut}
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func stayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Pipeline writes raw requests to one connection at once, then reads an answer to each.
func Pipeline(t testing.TB, host string, requests ...string) []Response {
	t.Helper()
	conn := must(net.Dial("tcp", host))
	defer func() { _ = conn.Close() }()
	check(conn.SetDeadline(time.Now().Add(patience)))
	must(io.WriteString(conn, strings.Join(requests, "")))

	answers, reader := make([]Response, len(requests)), bufio.NewReader(conn)
	for i, request := range requests {
		method, _, _ := strings.Cut(request, " ")
		response, err := http.ReadResponse(reader, &http.Request{Method: method})
		if err != nil {
			t.Fatalf("answer to %.200q: %v", request, err)
		}
		answers[i] = read(t, response)
	}
	return answers
}

// Expect fails the test unless the answer has this status and exactly this body.
func (r Response) Expect(status int, body []byte) {
	r.t.Helper()
	if r.Status != status || !bytes.Equal(r.Body, body) {
		r.t.Fatalf("got %d with %d bytes %.200q\nwant %d with %d bytes %.200q", r.Status, len(r.Body), r.Body, status, len(body), body)
	}
}

func read(t testing.TB, response *http.Response) Response {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatalf("%s, but the body ends after %d bytes: %v", response.Status, len(body), err)
	}
	return Response{response.StatusCode, response.Header, body, t}
}

// transport uses no proxy and leaves no connection behind.
func transport() *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DisableCompression: true, TLSClientConfig: trustAuthority()}
}
