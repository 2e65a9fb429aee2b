package world

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"aptriever/tests/benchmark/scenario"
)

func TestAFolderIsListed(t *testing.T) {
	w, modified := &World{Archive: &Archive{dir: t.TempDir()}}, time.Date(2026, 3, 1, 12, 30, 45, 0, time.UTC)
	if err := errors.Join(w.Put("debian/doc/a b.txt", []byte("12345"), modified), w.Put("debian/doc/more/c", nil, modified)); err != nil {
		t.Fatal(err)
	}
	get := func(path string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		w.answer(&host{Trees: []string{scenario.Debian}}, answer, httptest.NewRequest(http.MethodGet, path, nil))
		return answer
	}
	if to := get("/debian/doc").Header().Get("Location"); to != "/debian/doc/" {
		t.Errorf("without its slash, the folder leads to %q", to)
	}
	page := strings.Join(strings.Fields(get("/debian/doc/").Body.String()), " ")
	if want := `<a href="a%20b.txt">a b.txt</a> 01-Mar-2026 12:30 5 <a href="more/">more/</a>`; !strings.Contains(page, want) {
		t.Errorf("%s lacks %s", page, want)
	}
}
