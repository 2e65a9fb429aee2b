package release_test

import (
	"fmt"
	"strings"
	"testing"

	"aptriever/domain/digest"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

var (
	weak, strong = digest.SHA256.Of(nil), digest.SHA512.Of(nil)

	text = fmt.Sprintf("Origin: Debian\nCodename: trixie\nDate: Tue, 20 Jan 2026 00:00:00 UTC\nAcquire-By-Hash: yes\n"+
		"MD5Sum:\n 00 7 main/Old\nSHA512:\n %s 7 ./main/Packages\nSHA256:\n %s 7 main/Packages\n %[2]s 7 ../escape\n", strong.Hex(), weak.Hex())
	signed = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n" + text + "-----BEGIN PGP SIGNATURE-----\n\nOrigin: Other\n-----END PGP SIGNATURE-----\n"
)

func TestParseFindsAnIndexByEachOfItsNames(t *testing.T) {
	for _, file := range []string{text, signed, strings.ReplaceAll(signed, "\n", "\r\n"), strings.Replace(text, ": yes", " : True", 1)} {
		r, err := release.Parse([]byte(file))
		if err != nil || r.Origin != "Debian" || !r.Date.Equal(start) || !r.ByHash || len(r.Files()) != 1 {
			t.Fatalf("got %+v, %v", r, err)
		}
		byHash := route.Path("main/by-hash/SHA512/" + strong.Hex())
		for _, name := range []route.Path{"main/Packages", byHash, route.Path("main/by-hash/SHA256/" + weak.Hex())} {
			if f, ok := r.Find(name); !ok || f.Listing != (digest.Listing{Digest: weak, Size: 7}) || f.ByHashName() != byHash {
				t.Errorf("%s is %+v", name, f)
			}
		}
	}
}

func TestDates(t *testing.T) {
	for _, date := range []string{
		"Tue,  20 Jan 2026 00:00:00 GMT", "Tue, 20 Jan 2026 01:00:00 +0100", "Tuesday, 20-Jan-26 00:00:00 GMT", "Tue Jan 20 00:00:00 2026",
		"Tue, 20 Jan 2026 00:00:00 Z", "tue, 20 January 2026 0:0:0 +00",
	} {
		if r, err := release.Parse([]byte("date: " + date)); err != nil || !r.Date.Equal(start) {
			t.Errorf("%s gives %+v, %v", date, r, err)
		}
	}
}

func TestWhatIsNoRelease(t *testing.T) {
	for _, file := range []string{
		"", "Not found\n", "<a href=\"http://a.example\">\nDate: today\n", `{"date": 1}`, "Package: a\n",
		"SHA256:\n 00 7 Packages\n", "SHA256:\n " + weak.Hex() + " -7 Packages\n", "SHA256:\n " + weak.Hex() + "\n",
	} {
		if r, err := release.Parse([]byte(file)); err == nil {
			t.Errorf("%q passes as %+v", file, r)
		}
	}
}

func TestAHeadMayEndAnywhereAfterTheDate(t *testing.T) {
	for n := strings.Index(signed, "Acquire"); n <= len(signed); n++ {
		if r, err := release.ParseHead([]byte(signed[:n])); err != nil || !r.Date.Equal(start) {
			t.Fatalf("%d bytes give %+v, %v", n, r, err)
		}
	}
}

func TestPathOf(t *testing.T) {
	for p, want := range map[route.Path]route.Path{
		"dists/stable/InRelease":                 "dists/stable/InRelease",
		"dists/stable/Release.gpg":               "dists/stable/Release",
		"binary-amd64/Release":                   "binary-amd64/Release",
		"dists/stable/main/binary-amd64/Release": "",
		"dists/stable/main/source/Release":       "",
		"dists/stable/Release.key":               "",
	} {
		if got, ok := release.PathOf(p); ok != (want != "") || ok && got != want {
			t.Errorf("%s gives %q, %t", p, got, ok)
		}
	}
}

func TestContradicts(t *testing.T) {
	r := release.Release{Suite: "stable", Codename: "trixie"}
	for suite, want := range map[string]bool{"stable": false, "trixie": false, "trixie/updates": false, "": false, "trixie-updates": true} {
		if got := r.Contradicts(suite); got != want {
			t.Errorf("%q: got %t", suite, got)
		}
	}
	if (&release.Release{Suite: "trixie/vendor"}).Contradicts("trixie/vendor/7.0") {
		t.Error("a suite may leave out its last folder")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(text))
	f.Add([]byte(signed))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = release.ParseHead(file)
		r, err := release.Parse(file)
		if err != nil {
			return
		}
		for name, listed := range r.Files() {
			if listed.Size < 0 || listed.Digest.IsZero() || strings.Contains("/"+string(name)+"/", "/../") {
				t.Errorf("it lists %+v", listed)
			}
		}
	})
}
