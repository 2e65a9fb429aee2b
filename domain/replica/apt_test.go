package replica_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/replica"
)

func suiteOf(t *testing.T, apt replica.AptTerms, names ...string) *replica.Suite {
	t.Helper()
	text := "Suite: s\nSHA256:\n"
	for _, name := range names {
		text += fmt.Sprintf(" %s 1 %s\n", digest.SHA256.Of([]byte(name)).Hex(), name)
	}
	body, _ := release.NewBody([]byte(text), nil, release.Unchecked)
	s, err := replica.NewSuite("dists/s", body, 1, &replica.Terms{Apt: apt})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestASuiteHasWhatAClientOfTheSelectionAsksFor(t *testing.T) {
	wanted := []string{
		"Contents-i386.gz", "main/Contents-all.gz", "main/binary-all/Packages.xz", "main/binary-i386/Packages.xz", "main/binary-i386/Release",
		"main/cnf/Commands-i386.xz", "main/dep11/Components-i386.yml.gz", "main/dep11/icons-64x64.tar.gz", "main/i18n/Translation-de.bz2",
	}
	others := []string{
		"Release", "contrib/binary-i386/Packages.xz", "contrib/i18n/Translation-de.bz2", "main/binary-hurd-i386/Packages.xz", "main/Contents-hurd-i386.gz",
		"main/binary-i386/Packages.diff/Index", "main/debian-installer/binary-i386/Packages.xz", "main/installer-i386/current/images/SHA256SUMS",
		"main/source/Sources.xz", "main/Contents-source.gz", "main/dep11/Components-arm64.yml.gz",
	}
	var got []string
	for _, variants := range suiteOf(t, replica.AptTerms{Components: []string{"updates/main"}, Architectures: []string{"i386"}}, slices.Concat(wanted, others)...).Indexes {
		got = append(got, string(variants[0].Name))
	}
	if !slices.Equal(got, wanted) {
		t.Errorf("it has %q", got)
	}
}

func TestAnIndexCountsInAnyOneCompression(t *testing.T) {
	s := suiteOf(t, replica.AptTerms{}, "main/binary-all/Packages", "main/binary-all/Packages.xz", "main/Contents-all.gz")
	missing := pool.StatusFailure(404)
	changes, holes := s.Settle(&replica.Plan{}, map[replica.Name]error{"dists/s/main/binary-all/Packages": missing, "dists/s/main/Contents-all.gz": missing})
	if len(holes) != 1 || holes[0].Name != "dists/s/main/Contents-all.gz" || holes[0].ListedBy != s.Number {
		t.Errorf("the holes are %v", holes)
	}
	if len(changes) != 1 || changes[0].Standing != replica.Absent {
		t.Errorf("the changes are %v", changes)
	}
}

func TestOtherSuitesAndArchitecturesAreOutsideTheSelection(t *testing.T) {
	s := suiteOf(t, replica.AptTerms{Architectures: []string{"i386"}}, "main/binary-i386/Packages")
	covers := replica.Coverage(&replica.Terms{}, []*replica.Suite{s}, []replica.Name{"dists/t", "dists/s/updates"})
	for name, want := range map[replica.Name]bool{
		"pool/a.deb": true, "dists/s/main/binary-i386/by-hash/SHA256/00": true,
		"dists/s/main/binary-arm64/Packages": false, "dists/t/InRelease": false, "dists/s/updates/main/binary-i386/Packages": false,
	} {
		if covers(name) != want {
			t.Errorf("%s: %v", name, !want)
		}
	}
}

func pick(t *testing.T, apt replica.AptTerms, packages ...string) (wanted string, list *replica.List, err error) {
	t.Helper()
	var index strings.Builder
	for _, p := range packages {
		file, fields, _ := strings.Cut(p, "\n")
		name, number, _ := strings.Cut(file, "_")
		fmt.Fprintf(&index, "Package: %s\nVersion: %s\nFilename: %s\nSize: 1\nSHA256: %s\n%s\n\n", name, number, file, digest.SHA256.Of(nil).Hex(), fields)
	}
	list = &replica.List{}
	picker := replica.NewPicker(&replica.Terms{Apt: apt}, list)
	if err := picker.Read(strings.NewReader(index.String()), 1); err != nil {
		t.Fatal(err)
	}
	err = picker.Finish()
	for f := range list.All {
		if f.Role == replica.Payload {
			wanted += string(f.Name) + " "
		}
	}
	return strings.TrimSpace(wanted), list, err
}

func TestNamedPackagesBringAllThatAptWouldInstall(t *testing.T) {
	got, _, err := pick(t, replica.AptTerms{Packages: []string{"app"}, Newest: 1},
		"app_2\nDepends: lib:any (<< 10), gone | first | second,\n mta\nRecommends: nice\nSuggests: extra", "app_1\nDepends: old",
		"lib_9\nPre-Depends: app", "lib_10", "lib_8", "first_1", "second_1", "exim_1\nProvides: mta (= 1)", "nice_1", "extra_1", "old_1")
	if got != "app_2 lib_9 first_1 exim_1 nice_1" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if _, _, err := pick(t, replica.AptTerms{Packages: []string{"ap"}}, "app_1"); err == nil {
		t.Error("an unknown package is no error")
	}
}

func TestNewestGoesByDebiansOrderOfVersions(t *testing.T) {
	if got, _, _ := pick(t, replica.AptTerms{Newest: 2}, "a_1.10~rc1", "a_1.9", "a_1.10", "b_1"); got != "a_1.10~rc1 a_1.10 b_1" {
		t.Errorf("got %s", got)
	}
}

func TestAPackageThatCannotBeKeptIsAHole(t *testing.T) {
	if got, list, _ := pick(t, replica.AptTerms{}, "../a_1", ".aptriever/b_1", "c_1\nSize: x", "d_1"); got != "d_1" || len(list.Refusals) != 3 {
		t.Errorf("got %s, and refused %v", got, list.Refusals)
	}
}
