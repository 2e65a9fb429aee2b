package world

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"aptriever/tests/benchmark/scenario"
)

func TestFaults(t *testing.T) {
	w := &World{Archive: &Archive{dir: t.TempDir()}}
	if err := writeFile(filepath.Join(w.Root(), "debian/a.deb"), bytes.Repeat([]byte("x"), 200_000)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct {
		fault  scenario.Fault
		status int
		length int
		wrong  []int
		broken bool
	}{
		{fault: scenario.Healthy, status: 206, length: 198_000},
		{fault: scenario.NoRanges, status: 200, length: 200_000},
		{fault: scenario.Corrupt, status: 206, length: 198_000, wrong: []int{64_536, 130_072, 195_608}},
		{fault: scenario.Cut, status: 206, length: 96 << 10, broken: true},
	} {
		status, body, err := getFrom2000(t, w, scenario.Mirror{Fault: want.fault, Trees: []string{scenario.Debian}})
		var wrong []int
		for i, b := range body {
			if b != 'x' {
				wrong = append(wrong, i)
			}
		}
		if status != want.status || len(body) != want.length || !slices.Equal(wrong, want.wrong) || (err != nil) != want.broken {
			t.Errorf("fault %q: status %d, %d bytes, wrong at %v, error %v", want.fault, status, len(body), wrong, err)
		}
	}
}

func getFrom2000(t *testing.T, w *World, m scenario.Mirror) (status int, body []byte, err error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { w.answer(&host{Mirror: m}, rw, r) }))
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/debian/a.deb", nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Range", "bytes=2000-")
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}
