package apk_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha1" //nolint:gosec // the format's own
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"aptriever/domain/apk"
)

func member(name, content string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	entries := tar.NewWriter(packed)
	_ = entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	_, _ = entries.Write([]byte(content))
	_, _ = entries.Flush(), packed.Close()
	return out.Bytes()
}

var (
	signature = member(".SIGN.RSA.key", "signed")
	data      = member("usr/bin/hello", "hello")
	control   = member(".PKGINFO", fmt.Sprintf("pkgname = hello\ndatahash = %x\n", sha256.Sum256(data)))
)

func matches(file []byte, step int) bool {
	h := apk.NewHash()
	for piece := range slices.Chunk(file, step) {
		h.Write(piece)
	}
	sum := sha1.Sum(control) //nolint:gosec // the format's own
	return bytes.Equal(h.Sum(nil), (&apk.Package{Control: sum[:], Size: int64(len(file))}).Sum())
}

func TestAPackageMatchesHoweverItArrives(t *testing.T) {
	for _, step := range []int{1, 7, 1 << 20} {
		if !matches(slices.Concat(signature, control, data), step) || !matches(slices.Concat(control, data), step) {
			t.Errorf("not in pieces of %d", step)
		}
	}
}

func TestNoChangedByteOfControlOrDataMatches(t *testing.T) {
	for i := range len(control) + len(data) {
		file := slices.Concat(signature, control, data)
		if file[len(signature)+i] ^= 1; matches(file, 100) {
			t.Errorf("byte %d is not covered", i)
		}
	}
}

func TestAnEntryIsRefusedByTheSizeThatItDeclares(t *testing.T) {
	var file bytes.Buffer
	packed := gzip.NewWriter(&file)
	_ = tar.NewWriter(packed).WriteHeader(&tar.Header{Name: ".SIGN.RSA.key", Size: 1 << 40})
	_ = packed.Close()
	if _, _, err := apk.Split(file.Bytes()); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

// headers gives a member of entries that have no content, whatever sizes they declare.
func headers(entries ...tar.Header) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	for _, entry := range entries {
		entry.Format = tar.FormatGNU
		_ = tar.NewWriter(packed).WriteHeader(&entry)
	}
	_ = packed.Close()
	return out.Bytes()
}

func TestNoDeclaredSizeWrapsAroundALimit(t *testing.T) {
	for name, entries := range map[string][]tar.Header{
		"the largest":   {{Name: "DESCRIPTION"}, {Name: "APKINDEX", Size: math.MaxInt64}},
		"in an index":   {{Name: "folder", Typeflag: tar.TypeDir, Size: -1 << 40}, {Name: "APKINDEX", Size: 1 << 39}},
		"in signatures": {{Name: ".SIGN.folder", Typeflag: tar.TypeDir, Size: -1 << 40}, {Name: ".SIGN.RSA.key", Size: 1 << 39}},
	} {
		if _, err := apk.ReadIndex(headers(entries...), func(*apk.Package) {}); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheMostSignatures(t *testing.T) {
	for count, fits := range map[int]bool{8: true, 9: false} {
		if _, _, err := apk.Split(slices.Concat(bytes.Repeat(signature, count), control)); fits != (err == nil) {
			t.Errorf("%d give %v", count, err)
		}
	}
}

func FuzzNothingPanics(f *testing.F) {
	f.Add(slices.Concat(signature, control, data))
	f.Add(slices.Concat(signature, member("APKINDEX", "P:a\nV:1\nS:5\nC:Q1\n\n")))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = apk.ReadIndex(file, func(p *apk.Package) {
			if p.Name == "" {
				t.Error("a package has no name")
			}
		})
		if matches(file, 64) && !bytes.HasSuffix(file, slices.Concat(control, data)) {
			t.Error("other bytes match")
		}
	})
}
