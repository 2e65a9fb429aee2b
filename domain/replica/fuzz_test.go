package replica_test

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

// expectSafe judges a name without the parser that gave it.
func expectSafe(t *testing.T, names ...replica.Name) {
	t.Helper()
	for _, name := range names {
		text := string(name)
		if !filepath.IsLocal(text) || path.Clean(text) != text || text == "." || strings.ContainsAny(text, "\x00\n\x1b") ||
			strings.Contains("/"+strings.ToLower(text)+"/", "/"+replica.StateFolder+"/") {
			t.Errorf("%q is not safe", name)
		}
	}
}

func FuzzANameIsSafeAndSurvivesItsURL(f *testing.F) {
	for _, text := range []string{"./a//b c/é+%2f", `a\..\b`, ".Aptriever/x", "a/.../b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := replica.ParseName(text)
		if err != nil {
			return
		}
		expectSafe(t, name)
		if again, err := replica.NameOf(name.Path()); again != name || err != nil {
			t.Errorf("%q comes back as %q, %v", name, again, err)
		}
	})
}

func FuzzAListingIsSafeAndSurvivesBeingServed(f *testing.F) {
	at := &url.URL{Scheme: "http", Host: "a.example", Path: "/pub/"}
	f.Add(`<title>Index of /</title><a href="../">up</a><a href='?C=N'></a><A HREF=a%20b&amp;c>x</a><a href="/pub/d/e/"><a href="100%">`)
	f.Add(`<a href="https://A.example/pub/a:b"><a href="%2e%2e/x"><a href="a%2fb"><a href=".aptriever/">`)
	f.Fuzz(func(t *testing.T, page string) {
		first, err := replica.ParseListing(strings.NewReader(page), at)
		if err != nil {
			return
		}
		expectSafe(t, slices.Concat(first.Files, first.Folders)...)
		second, err := replica.ParseListing(strings.NewReader(first.Page(at.Path)), at)
		if err != nil || second.Fingerprint() != first.Fingerprint() || len(second.Refusals) > 0 {
			t.Errorf("%+v comes back as %+v, %v", first, second, err)
		}
	})
}

func FuzzAFeedIsSafeAndCanBeThinned(f *testing.F) {
	terms := &replica.Terms{Feed: replica.FeedTerms{Manifest: "feed.json", Fields: replica.Fields{
		Snapshots: "snapshots", Deltas: "deltas", Path: "path", Size: "size", SHA256: "sha256", Time: "time",
	}}}
	rest := `"size":1,"sha256":"` + digest.SHA256.Of(nil).Hex() + `","time":1700000000}`
	f.Add("\ufeff" + `{"v":1,"Snapshots":[{"path":"./a",` + rest + `,{"path":"../b",` + rest + `],"deltas":[{"path":"c",` + rest + `,7]}`)
	f.Add(`{"snapshots":null,"deltas":[]}`)
	namesIn := func(m *replica.FeedManifest) (names []replica.Name) {
		var list replica.List
		m.List(time.Time{}, terms, &list)
		for file := range list.All {
			names = append(names, file.Name)
		}
		return names[1:] // after the manifest's own
	}
	f.Fuzz(func(t *testing.T, file string) {
		whole, err := replica.ParseFeed([]byte(file), terms.Feed.Fields)
		if err != nil {
			return
		}
		names := namesIn(whole)
		expectSafe(t, names...)
		if len(names) == 0 {
			return
		}
		text := whole.With(func(name replica.Name) bool { return name == names[0] })
		thinned, err := replica.ParseFeed(text, terms.Feed.Fields)
		if err != nil || !slices.Equal(slices.Compact(namesIn(thinned)), names[:1]) {
			t.Errorf("with only %q it is %q: %v", names[0], text, err)
		}
	})
}

func FuzzAListOfURLsGivesSafeNamesOnce(f *testing.F) {
	sum := digest.SHA256.Of(nil).Hex()
	f.Add("# a comment\r\nhttp://a.example/x%20y https://me:pw@B.example/z?q sha256:" + sum + " # more\n<http://c.example/x%20y>")
	f.Add("'http://a.example/pool/a_1%3a1.deb' a_1%3a1.deb 7 MD5Sum:00\nhttp://a.example/%2e%2e")
	f.Fuzz(func(t *testing.T, text string) {
		downloads, err := replica.ParseDownloads(text)
		if err != nil {
			return
		}
		joined, _ := replica.Join(downloads)
		seen := map[replica.Name]bool{}
		for _, d := range joined {
			expectSafe(t, d.Name)
			isOdd := func(u *url.URL) bool { return u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" }
			if seen[d.Name] || d.Size < -1 || len(d.URLs) == 0 || slices.ContainsFunc(d.URLs, isOdd) {
				t.Errorf("it gives %+v", d)
			}
			seen[d.Name] = true
		}
	})
}
