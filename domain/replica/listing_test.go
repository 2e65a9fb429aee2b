package replica_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"aptriever/domain/replica"
)

func parsePage(page string) (replica.Listing, error) {
	return replica.ParseListing(strings.NewReader(page), &url.URL{Scheme: "http", Host: "a.example", Path: "/pub/x y/"})
}

func TestOnlyLinksBelowTheFolderCount(t *testing.T) {
	var page string
	for _, href := range []string{
		"../", "?C=N;O=D", "/pub/", "/pub/x%20yz", "//b.example/pub/x%20y/f", "http://a.example:81/pub/x%20y/f", "mailto:a@a.example", "#top", "../x/", ".aptriever/",
		"a%20b+c%23%25", "./d:e", "/pub/x y/f&amp;g", "http://A.example/pub/x%20y/%C3%A9", "100%", "h?download", "h", "sub/", "sub/?C=M", "a%2Fb", "a%0Ab",
	} {
		page += `<A HREF="` + href + `">x</a>`
	}
	l, err := parsePage(page)
	if got := fmt.Sprintf("%q %q %d", l.Files, l.Folders, len(l.Refusals)); err != nil || got != `["100%" "a b+c#%" "d:e" "f&g" "h" "é"] ["sub"] 2` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAPageWithNoLinksMustLookLikeAnEmptyFolder(t *testing.T) {
	for page, isListing := range map[string]bool{
		"<pre>\n</pre>": true, "<title>Directory listing for /</title>": true, `<a href="../">Up</a>`: true,
		"<h1>Accept the terms</h1>": false, `<a href="help">?</a><input type=Password>`: false,
	} {
		if _, err := parsePage(page); (err == nil) != isListing {
			t.Errorf("%s gives %v", page, err)
		}
	}
}

func TestAPageOfOurOwnReadsBack(t *testing.T) {
	written := replica.Listing{Files: []replica.Name{`"><script>`, "a:b #?%"}, Folders: []replica.Name{"é"}}
	page := written.Page("<script>")
	if read, err := parsePage(page); err != nil || read.Fingerprint() != written.Fingerprint() || strings.Contains(page, "<script>") {
		t.Errorf("%s gives %+v, %v", page, read, err)
	}
}

func TestAWebPageIsTakenOnlyUnderAPagesName(t *testing.T) {
	for name, taken := range map[replica.Name]bool{"index.HTML": true, "a.html.en": true, "README": true, "a.iso": false} {
		if err := replica.CheckType(name, "text/html; charset=utf-8", false); (err == nil) != taken {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
