package catalog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"aptriever/domain/digest"
	"aptriever/domain/predict"
	"aptriever/domain/route"
)

func addIndexes(f *testing.F) {
	weak, strong := digest.SHA256.Of(nil).Hex(), digest.SHA512.Of(nil).Hex()
	binary := func(name, more string) string {
		return fmt.Sprintf("Package: %s\nFilename: ./p/%[1]s_1_all.deb\nSize: 1\nSHA256: %s\n%s\n\n", name, weak, more)
	}
	f.Add(binary("a", "Priority: required\nDepends: b (>= 1), c | d") + binary("b", "Provides: c\nPre-Depends: a:any") + binary("b", "Size: 2"))
	f.Add(fmt.Sprintf("Directory: p\nChecksums-Sha512:\n %s 1 a\n %[1]s 2 ../b\nChecksums-Sha256:\n %s 1 a\n", strong, weak))
}

func FuzzATableGivesWhatItsIndexLists(f *testing.F) {
	addIndexes(f)
	f.Fuzz(func(t *testing.T, index string) {
		scanned, err := Scan(strings.NewReader(index), false)
		if err != nil {
			return
		}
		table, err := OpenTable(bytes.NewReader(scanned.Table), len(scanned.Table))
		if err != nil {
			t.Fatal(err)
		}
		for p, listings := range listingsIn(t, index) {
			got, found := table.find(keyOf(p))
			if unanimous := len(slices.Compact(slices.Clone(listings))) == 1; found && !slices.Contains(listings, got) || !found && unanimous {
				t.Errorf("%s is %v, not one of %v", p, got, listings)
			}
			if slices.Contains(strings.Split(string(p), "/"), "..") || strings.HasPrefix(string(p), "/") {
				t.Errorf("%s leads out", p)
			}
		}
	})
}

func listingsIn(t *testing.T, index string) map[route.Path][]digest.Listing {
	var stanza Stanza
	listings := map[route.Path][]digest.Listing{}
	if err := Stanzas(strings.NewReader(index), stanza.Field, func() error {
		stanza.Files(func(p route.Path, l digest.Listing) { listings[p] = append(listings[p], l) })
		stanza = Stanza{}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return listings
}

func FuzzOnlyListedFilesAreGuessed(f *testing.F) {
	addIndexes(f)
	f.Fuzz(func(t *testing.T, index string) {
		scanned, err := Scan(strings.NewReader(index), true)
		if err != nil {
			return
		}
		oracle, listed, guesses := predict.NewOracle(predict.Shelf{Packages: scanned.Packages}), listingsIn(t, index), 0
		for _, p := range scanned.Packages {
			for _, guess := range oracle.Next(p.File) {
				if guesses++; listed[guess] == nil || guesses > len(scanned.Packages) {
					t.Errorf("guess %d is %s", guesses, guess)
				}
			}
		}
	})
}
