package catalog_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

const (
	stable   = "dists/stable/InRelease"
	packages = "dists/stable/main/binary-amd64/Packages"
	deb      = "pool/main/a_1_amd64.deb"
)

func listing(content string) digest.Listing {
	return digest.Listing{Digest: digest.SHA256.Of([]byte(content)), Size: int64(len(content))}
}

func stanza(name, content string) string {
	return fmt.Sprintf("Package: a\nFilename: %s\nSize: %d\nSHA256: %s\n\n", name, len(content), listing(content).Digest.Hex())
}

// An archive is a catalog that releases are published to, an hour apart.
type archive struct {
	*catalog.Catalog
	now    time.Time
	tables map[digest.Digest]*catalog.Table
}

func newArchive() *archive {
	return &archive{&catalog.Catalog{}, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), map[digest.Digest]*catalog.Table{}}
}

func (a *archive) publish(t interface{ Fatal(...any) }, p route.Path, index string, read bool) *release.Body {
	a.now = a.now.Add(time.Hour)
	sum := listing(index)
	body, _ := release.NewBody(fmt.Appendf(nil, "Date: %s\nAcquire-By-Hash: yes\nSHA256:\n %s %d main/binary-amd64/Packages\n",
		a.now.Format(time.RFC1123), sum.Digest.Hex(), sum.Size), nil, release.Unchecked)
	data, err := scan(strings.NewReader(index))
	if err != nil {
		t.Fatal(err)
	}
	if read {
		a.tables[sum.Digest], _ = catalog.OpenTable(bytes.NewReader(data), len(data))
	}
	h := &release.History{Path: p, Bodies: []*release.Body{body}, Confirmed: a.now}
	if old := a.History(p); old != nil {
		h.Bodies = append(h.Bodies, old.Bodies...)
	}
	a.Catalog = a.With(func(d digest.Digest) *catalog.Table { return a.tables[d] }, h)
	return body
}

// given is a client, by the releases that it was served.
type given map[route.Path]*release.Body

func (g given) Given(p route.Path) *release.Body { return g[p] }

func TestAPlainNameMeansTheIndexOfTheClientsRelease(t *testing.T) {
	a, before, after := newArchive(), stanza(deb, "1"), stanza(deb, "2")
	old := a.publish(t, stable, before, false)
	a.publish(t, stable, after, false)
	byHash := route.Path(packages).Dir().Join(route.Path("by-hash/SHA256/" + listing(before).Digest.Hex()))
	if f := a.Locate(packages, given{stable: old}, catalog.Terms{}); f.Listing != listing(before) || !slices.Equal(f.Names, []route.Path{byHash, packages}) {
		t.Errorf("a client with the old release gets %+v", f)
	}
	if f := a.Locate(packages, given{}, catalog.Terms{}); f.Listing != listing(after) {
		t.Errorf("a new client gets %+v", f)
	}
	if f := a.Locate(byHash, given{}, catalog.Terms{}); f.Listing != listing(before) {
		t.Errorf("the old by-hash name gives %+v", f)
	}
}

func TestTheNewestReleaseDecidesAndOlderOnesStayKnown(t *testing.T) {
	a := newArchive()
	a.publish(t, stable, stanza(deb, "1")+stanza("dropped", "3"), true)
	a.publish(t, stable, stanza(deb, "2"), true)
	for p, content := range map[route.Path]string{deb: "2", "dropped": "3"} {
		if f := a.Locate(p, given{}, catalog.Terms{}); f.Listing != listing(content) || !f.Final() {
			t.Errorf("%s is %+v", p, f)
		}
	}
}

func TestAnOldDigestWaitsForTheNewIndexUnlessFilesNeverChange(t *testing.T) {
	a := newArchive()
	a.publish(t, stable, stanza(deb, "1"), true)
	a.publish(t, stable, stanza(deb, "2"), false)
	for _, settled := range []bool{false, true} {
		if f := a.Locate(deb, given{}, catalog.Terms{Settled: settled}); f.Listed() != settled || f.Final() != settled {
			t.Errorf("where settled is %t: %+v", settled, f)
		}
	}
}

func TestAReleaseThatWasNotConfirmedLatelyIsDoubted(t *testing.T) {
	a := newArchive()
	a.publish(t, stable, stanza(deb, "1"), true)
	for _, p := range []route.Path{deb, packages, "pool/main/unlisted_1_amd64.deb"} {
		lately, long := a.Locate(p, given{}, catalog.Terms{Since: a.now}), a.Locate(p, given{}, catalog.Terms{Since: a.now.Add(1)})
		if !lately.Final() || !slices.Equal(long.Doubted, []route.Path{stable}) {
			t.Errorf("%s: doubted are %v, and later %v", p, lately.Doubted, long.Doubted)
		}
	}
}

func TestTwoRootsDoNotMix(t *testing.T) {
	a := newArchive()
	a.publish(t, "one/"+stable, stanza(deb, "1"), true)
	a.publish(t, "two/"+stable, stanza(deb, "2"), true)
	for root, want := range map[route.Path]digest.Listing{"one": listing("1"), "two": listing("2"), "three": {}, "": {}} {
		if f := a.Locate(root.Join(deb), given{}, catalog.Terms{}); f.Listing != want {
			t.Errorf("under %q: %+v", root, f)
		}
	}
}

func TestAFlatRepositorysRootIsGuessedOnlyForItsClient(t *testing.T) {
	a := newArchive()
	body := a.publish(t, "repo/binary/InRelease", stanza(deb, "1"), true)
	own, other := a.Locate("repo/"+deb, given{"repo/binary/InRelease": body}, catalog.Terms{}), a.Locate("repo/"+deb, given{}, catalog.Terms{})
	if own.Listing != listing("1") || other.Listed() {
		t.Errorf("its client gets %+v, and another %+v", own, other)
	}
}

func TestImplied(t *testing.T) {
	var indexes []catalog.Index
	for name := range strings.FieldsSeq("main/binary-amd64/Packages main/binary-arm64/Packages contrib/binary-arm64/Packages " +
		"main/debian-installer/binary-arm64/Packages main/source/Sources") {
		indexes = append(indexes, catalog.Index{Name: route.Path(name)})
	}
	for p, want := range map[route.Path]route.Path{
		"pool/contrib/a_1_arm64.deb": "contrib/binary-arm64/Packages",
		"pool/main/a_1_all.deb":      "main/binary-amd64/Packages",
		"pool/main/a_1_arm64.udeb":   "main/debian-installer/binary-arm64/Packages",
		"pool/main/a_1.dsc":          "main/source/Sources",
	} {
		if got := catalog.Implied(indexes, p); len(got) != 1 || got[0].Name != want {
			t.Errorf("%s implies %v", p, got)
		}
	}
}

func TestAProofCoversItsRootForThirtyDays(t *testing.T) {
	now := newArchive().now
	proofs, last := catalog.Proofs{}.With(now, "repo/"+stable), now.AddDate(0, 0, 30)
	if !proofs.Cover(last, "repo/key.asc") || proofs.Cover(last.Add(1), "repo/key.asc") {
		t.Error("it does not end after thirty days")
	}
	if proofs.Cover(now, "repository/"+deb) {
		t.Error("it covers another root")
	}
	if !proofs.Cover(time.Time{}, "repo/"+deb) {
		t.Error("it expires where there is no time")
	}
}

func TestAptsVersionSuggestsItsSuite(t *testing.T) {
	if got := catalog.GuessReleases("debian/"+deb, "Debian APT-HTTP/1.3 (2.6.1)"); !slices.Contains(got, "debian/dists/bookworm/InRelease") {
		t.Errorf("got %v", got)
	}
}
