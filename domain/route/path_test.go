package route_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aptriever/domain/digest"
	"aptriever/domain/route"
)

func TestEverySpellingNamesOneFile(t *testing.T) {
	for want, spellings := range map[route.Path]string{
		"pool/g%2b%2b_1%7e2": "/pool/g++_1~2 pool/g%2B%2b_1%7E2",
		"a_1:2":              "/a_1:2 /a_1%3a2 /%61_1%3A2",
		"a/b":                "//a///b /./a/./b/ /a/c/../b /a/c/%2e%2e/b",
		"a%2fb":              "/a%2Fb",
		".hidden/a..b":       "/.hidden/a..b",
		"":                   "/ /a/..",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			if got, err := route.Clean(spelling); got != want || err != nil {
				t.Errorf("%s is %q, %v, want %q", spelling, got, err, want)
			}
		}
	}
}

func TestBadPathsAreRefused(t *testing.T) {
	for text := range strings.FieldsSeq(`/.. /a/../.. /%2e%2e/a /a/..%2f..%2fb /a/..%5cb /a/..\b /a%00 /a%0d%0ab /a%7f /a% /a%zz`) {
		if got, err := route.Clean(text); err == nil {
			t.Errorf("%s passes as %q", text, got)
		}
	}
}

func TestAListedNameMeetsTheRequestForIt(t *testing.T) {
	segment := rapid.StringMatching(`[a-z][a-z0-9+~:%. _é-]{0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(segment, 1, 4).Draw(t, "segments"), "/")
		listed, err := route.FromName("./" + name)
		if asked, _ := route.Clean((&url.URL{Path: "/" + name}).EscapedPath()); err != nil || asked != listed {
			t.Fatalf("listed as %q, %v, and asked for as %q", listed, err, asked)
		}
	})
}

func TestUnderTakesWholeSegments(t *testing.T) {
	for dir, want := range map[route.Path]bool{"": true, "ubuntu-ports": true, "ubuntu-ports/pool": true, "ubuntu": false, "ubuntu-ports/pool/a": false} {
		if rest, ok := route.Path("ubuntu-ports/pool").Under(dir); ok != want || ok && dir.Join(rest) != "ubuntu-ports/pool" {
			t.Errorf("under %q: %q, %t", dir, rest, ok)
		}
	}
}

func TestByHash(t *testing.T) {
	d := digest.SHA512.Of(nil)
	for folder, want := range map[string]bool{"main/by-hash/SHA512/": true, "main/by-hash/SHA256/": false, "main/by-hash/MD5Sum/": false, "main/SHA512/": false} {
		if got, ok := route.Path(folder + d.Hex()).ByHash(); ok != want || ok && got != d {
			t.Errorf("in %s: %v, %t", folder, got, ok)
		}
	}
}

func TestShownLeavesOutATokenBeforeTheRoot(t *testing.T) {
	for p, want := range map[route.Path]route.Path{
		"token/deb/dists/stable/InRelease": "dists/stable/InRelease",
		"token/pool/main/a.deb":            "pool/main/a.deb",
		"token/flat/Packages":              "Packages",
	} {
		if got := p.Shown(); got != want {
			t.Errorf("%s is shown as %s", p, got)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("/pool/./g++/../a%2fb%7E")
	f.Add(`/a/%2e%2e%5c`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := route.Clean(text)
		if err != nil {
			return
		}
		decoded, err := url.PathUnescape(string(p))
		if err != nil || slices.Contains(strings.Split(decoded, "/"), "..") || strings.ContainsAny(string(p), " ?#\r\n") {
			t.Errorf("%q gives the unsafe %q", text, p)
		}
		if again, err := route.Clean(string(p)); again != p || err != nil {
			t.Errorf("%q changes to %q, %v", p, again, err)
		}
	})
}
