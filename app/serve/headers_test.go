package serve

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"aptriever/app/archive"
)

func TestFreshness(t *testing.T) {
	for text, want := range map[string]archive.Freshness{
		"":                      {},
		"max-age=0":             {},
		"max-age=-1":            {},
		`no-store, Max-Age="9"`: {MaxAge: 9 * time.Second},
		"max-age=9\nno-cache":   {NoCache: true},
		"max-age=9, no-cache":   {NoCache: true},
	} {
		if got := freshnessOf(http.Header{"Cache-Control": strings.Split(text, "\n")}); got != want {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func FuzzFreshness(f *testing.F) {
	f.Add("max-age=99999999999999999999", "no-cache")
	f.Fuzz(func(t *testing.T, control, pragma string) {
		if got := freshnessOf(http.Header{"Cache-Control": {control}, "Pragma": {pragma}}); got.MaxAge < 0 || got.NoCache && got.MaxAge > 0 {
			t.Errorf("got %+v", got)
		}
	})
}
