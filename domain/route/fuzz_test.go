package route_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"aptriever/domain/event"
	"aptriever/domain/route"
)

func FuzzAnIndexAndAClientSpellANameAlike(f *testing.F) {
	f.Add("./pool//g++/x/../a b~1%2f.deb")
	f.Fuzz(func(t *testing.T, name string) {
		listed, err := route.FromName(name)
		if err != nil {
			return
		}
		if plain, err := url.PathUnescape(string(listed)); err != nil || "/"+plain != path.Clean("/"+name) {
			t.Errorf("it is listed as %q", listed)
		}
		if asked, err := route.Clean((&url.URL{Path: "/" + name}).EscapedPath()); err == nil && asked != listed {
			t.Errorf("it is listed as %q, and asked for as %q", listed, asked)
		}
	})
}

func FuzzARedirectLeadsToTheSameFile(f *testing.F) {
	f.Add("http://me@A.example:80/pool/a%2B.deb", true)
	f.Add("/https://a.example/a-again", false)
	f.Fuzz(func(t *testing.T, text string, twice bool) {
		want, err := route.Parse(text)
		if err != nil || !namesAFile(text, want) {
			return
		}
		want.Followed, want.Again = event.Miss, twice
		if got, err := route.Parse(route.Redirect(text, event.Miss, twice)); got != want || err != nil {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	})
}

// namesAFile reports whether a target is one that the daemon may answer with its first redirect.
func namesAFile(text string, t route.Target) bool {
	return t.Query == "" && !t.Folder && t.Followed == "" && t.Path != "" && !strings.Contains(text, ".aptriever-")
}
