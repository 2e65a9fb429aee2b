package pages

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"aptriever/domain/status"
)

func ask(monitor *fakeMonitor, method, path string) *httptest.ResponseRecorder {
	answer, request := httptest.NewRecorder(), httptest.NewRequest(method, path, nil)
	request.RemoteAddr = "[::ffff:192.0.2.7]:5000"
	New(monitor).ServeHTTP(answer, request)
	return answer
}

func TestRoutes(t *testing.T) {
	for _, c := range []struct {
		method, path string
		code         int
		contentType  string
	}{
		{"GET", "/", 200, "text/html"},
		{"GET", "/-/", 200, "text/html"},
		{"GET", "/-/status.json", 200, "application/json"},
		{"GET", "/healthz", 200, "application/json"},
		{"GET", "/-/healthz", 200, "application/json"},
		{"GET", "/metrics", 200, "text/plain"},
		{"GET", "/-/metrics", 200, "text/plain"},
		{"GET", "/-/assets/main.js", 200, "javascript"},
		{"GET", "/-/assets/", 404, "text/plain"},
		{"GET", "/-/nothing", 404, "text/plain"},
		{"POST", "/-/status.json", 405, "text/plain"},
	} {
		answer := ask(&fakeMonitor{at: unused}, c.method, c.path)
		header := answer.Header()
		if answer.Code != c.code || !strings.Contains(header.Get("Content-Type"), c.contentType) || header.Get("Content-Security-Policy") != policy {
			t.Errorf("%s %s: got %d with %v", c.method, c.path, answer.Code, header)
		}
	}
}

func TestSnapshotIsForTheAddressThatAsks(t *testing.T) {
	monitor := &fakeMonitor{at: busy}
	var got status.Snapshot
	err := json.Unmarshal(ask(monitor, http.MethodGet, "/-/status.json").Body.Bytes(), &got)
	if err != nil || !reflect.DeepEqual(got, busy(1)) || monitor.asker != netip.MustParseAddr("192.0.2.7") {
		t.Errorf("got %+v for %v: %v", got, monitor.asker, err)
	}
}

func TestHealthIsThatOfTheWorstCheck(t *testing.T) {
	for _, c := range []struct {
		checks []status.Check
		code   int
		start  string
	}{
		{nil, 200, `{"status":"ok","checks":[]}`},
		{[]status.Check{{Level: status.OK}, {Level: status.Warn}}, 200, `{"status":"warn"`},
		{[]status.Check{{Level: status.Fail}, {Level: status.Warn}}, 503, `{"status":"fail"`},
	} {
		answer := ask(&fakeMonitor{at: func(int64) status.Snapshot { return status.Snapshot{Checks: c.checks} }}, http.MethodGet, "/healthz")
		if answer.Code != c.code || !strings.HasPrefix(answer.Body.String(), c.start) {
			t.Errorf("%v: got %d %s", c.checks, answer.Code, answer.Body)
		}
	}
}

func TestMetrics(t *testing.T) {
	text := ask(&fakeMonitor{at: busy}, http.MethodGet, "/metrics").Body.String()
	for _, line := range []string{
		`aptriever_requests_total{cache="hit"} 700`,
		`aptriever_requests_total{cache="stale"} 0`,
		`aptriever_archive_received_bytes_total{archive="debian"} 1e+07`,
		`aptriever_archive_received_bytes_total{archive="(on demand)"} 12`,
		`aptriever_fills 42`,
		`aptriever_health{check="stale_data"} 1`,
	} {
		if !strings.Contains(text, line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if strings.Contains(text, ".example") {
		t.Errorf("a host is a label:\n%s", text)
	}
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("promlint: %v, %v", problems, err)
	}
}
