package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/route"
)

func scan(index io.Reader) (table []byte, err error) {
	scanned, err := catalog.Scan(index, false)
	return scanned.Table, err
}

func TestWhatAnIndexLists(t *testing.T) {
	one, strong := listing("1"), digest.SHA512.Of([]byte("1"))
	for name, c := range map[string]struct {
		index string
		want  digest.Listing
	}{
		"a package":              {stanza("./"+deb, "1"), one},
		"with CRLF":              {strings.ReplaceAll(stanza("other", "2")+stanza(deb, "1"), "\n", "\r\n"), one},
		"with no last break":     {strings.TrimSpace(stanza(deb, "1")), one},
		"twice alike":            {stanza(deb, "1") + stanza(deb, "1"), one},
		"twice, differently":     {stanza(deb, "1") + stanza(deb, "2"), digest.Listing{}},
		"with both hashes":       {"SHA512: " + strong.Hex() + "\n" + stanza(deb, "1"), one},
		"with SHA-512 alone":     {"filename: " + deb + "\nsize: 1\nsha512: " + strong.Hex(), digest.Listing{Digest: strong, Size: 1}},
		"with a blank in a name": {strings.Replace(stanza(deb, "1"), "Size:", "Size :", 1), one},
		"under an endless name":  {stanza(strings.Repeat("./", 1000)+deb, "1"), digest.Listing{}},
		"with a weak hash":       {"Filename: " + deb + "\nSize: 1\nMD5sum: 00\n", digest.Listing{}},
		"outside the archive":    {stanza("../"+deb, "1"), digest.Listing{}},
		"in a description":       {"Description: a\n Filename: " + deb + "\nSize: 1\nSHA256: " + one.Digest.Hex(), digest.Listing{}},
		"a source file":          {"Checksums-Sha256:\n " + one.Digest.Hex() + " 1 a_1_amd64.deb\nDirectory: pool/main\n", one},
	} {
		a := newArchive()
		a.publish(t, stable, c.index, true)
		if got, _ := a.Lookup(deb); got.Listing != c.want {
			t.Errorf("%s: got %v, want %v", name, got.Listing, c.want)
		}
	}
}

func TestATableHasEachFileAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-z]{1,3}`), 1, 50, rapid.ID).Draw(t, "names")
		var index string
		for _, name := range names[1:] {
			index += stanza(name, name)
		}
		a := newArchive()
		a.publish(t, stable, index, true)
		for i, name := range names {
			if got, found := a.Lookup(route.Path(name)); found != (i > 0) || found && got.Listing != listing(name) {
				t.Fatalf("%s is %v", name, got.Listing)
			}
		}
	})
}

func TestALoginPageOrACutIndexGivesNoTable(t *testing.T) {
	if _, err := scan(strings.NewReader("<a href=\"http://a.example\">\n")); !errors.Is(err, catalog.ErrNotIndex) {
		t.Errorf("a page gives %v", err)
	}
	cut := io.MultiReader(strings.NewReader(stanza(deb, "1")), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := scan(cut); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut index gives %v", err)
	}
}

func TestGuessesDoWithoutWhatFillsMemory(t *testing.T) {
	const count = 15
	scanned, err := catalog.Scan(repeated("Provides: "+strings.Repeat("x", catalog.MaxLine-20)+"\n"+stanza(deb, "1"), count), true)
	if err != nil || scanned.Named != count || len(scanned.Packages) == 0 || len(scanned.Packages) == count {
		t.Errorf("%d of %d packages are described, with %v", len(scanned.Packages), scanned.Named, err)
	}
}

func TestTheLongestLine(t *testing.T) {
	for length, fits := range map[int]bool{catalog.MaxLine: true, catalog.MaxLine + 1: false} {
		_, err := scan(strings.NewReader("A:" + strings.Repeat("x", length-3) + "\n"))
		if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "limit") {
			t.Errorf("a line of %d bytes gives %v", length, err)
		}
	}
}

// repeated gives a text so many times over, in the memory of one.
func repeated(text string, times int) io.Reader {
	readers := make([]io.Reader, times)
	for i := range readers {
		readers[i] = strings.NewReader(text)
	}
	return io.MultiReader(readers...)
}

func TestATableOfAnotherLengthIsRefused(t *testing.T) {
	data, _ := scan(strings.NewReader(stanza(deb, "1")))
	for n := range len(data) + 2 {
		changed := slices.Concat(data, []byte{0})[:n]
		if _, err := catalog.OpenTable(bytes.NewReader(changed), n); (err == nil) != (n == len(data)) {
			t.Errorf("%d bytes of %d give %v", n, len(data), err)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(stanza(deb, "1"))
	f.Add(fmt.Sprintf("Directory: a\nChecksums-Sha512:\n %s 1 b\n", digest.SHA512.Of(nil).Hex()))
	f.Fuzz(func(t *testing.T, index string) {
		if data, err := scan(strings.NewReader(index)); err == nil {
			if _, err := catalog.OpenTable(bytes.NewReader(data), len(data)); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzOpenTable(f *testing.F) {
	seed, _ := scan(strings.NewReader(stanza(deb, "1")))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if table, err := catalog.OpenTable(bytes.NewReader(data), len(data)); err == nil && len(slices.Collect(table.Digests)) > len(data) {
			t.Error("it has more files than bytes")
		}
	})
}
