package directory

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"

	"aptriever/domain/config"
	"aptriever/ports"
)

const userAgent = "aptriever/1.0"

var _ ports.Directory = (*Directory)(nil)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// An answerer stands in for the network.
type answerer func(*http.Request) (*http.Response, error)

func (a answerer) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := a(r)
	if err == nil {
		response.Request = r
	}
	return response, err
}

func answer(status int, body io.Reader) answerer {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body)}, nil
	}
}

func page(text string) answerer {
	return func(r *http.Request) (*http.Response, error) {
		return answer(http.StatusOK, strings.NewReader(text))(r)
	}
}

func redirectTo(location string) answerer {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {location}}, Body: http.NoBody}, nil
	}
}

func down(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") }

func silent(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, context.Cause(r.Context())
}

// offline gives a Directory whose every request goes to a.
func offline(a answerer, proxy config.Proxy) *Directory {
	d := New(Options{UserAgent: userAgent, Proxy: proxy})
	guardOf(d).anywhere, guardOf(d).public, d.metadata.http.Transport = a, a, a
	d.services, d.system = []string{"http://four.example", "http://six.example"}, fstest.MapFS{}
	return d
}

func answeredBy(a answerer) *Directory { return offline(a, config.Proxy{}) }

func guardOf(d *Directory) *guard { return d.web.http.Transport.(*guard) }

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want %q", err, part)
		}
	}
}

// spellings gives a text as other systems would save it.
func spellings(text string) map[string]string {
	return map[string]string{
		"plain":       text,
		"CRLF":        strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":         "\ufeff" + text,
		"blank lines": "\n" + strings.ReplaceAll(text, "\n", " \n\n"),
	}
}
