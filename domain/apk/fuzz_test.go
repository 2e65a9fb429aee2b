package apk_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"

	"aptriever/domain/apk"
)

// These pack what the fuzzer makes, as it would never get past gzip's checksum.

func pack(plain []byte) []byte {
	var out bytes.Buffer
	packed, _ := gzip.NewWriterLevel(&out, gzip.NoCompression)
	_, _ = packed.Write(plain)
	_ = packed.Close()
	return out.Bytes()
}

func unpack(f *testing.F, member []byte) []byte {
	packed, err := gzip.NewReader(bytes.NewReader(member))
	if err != nil {
		f.Fatal(err)
	}
	plain, _ := io.ReadAll(packed)
	return plain
}

func FuzzAnIndexGivesNoMorePackagesThanItNames(f *testing.F) {
	f.Add("C:Q1AAAAAAAAAAAAAAAAAAAAAAAAAAA=\nP:a\nV:1\nA:x86_64\nS:5\nt:1700000000\nD:b !c\n\nP:b\nI:0")
	f.Fuzz(func(t *testing.T, text string) {
		left := strings.Count("\n"+text, "\nP:")
		date, _ := apk.ReadIndex(slices.Concat(signature, member("APKINDEX", text)), func(p *apk.Package) {
			if left--; left < 0 || p.Name == "" || strings.Contains(p.File(), "\n") || p.Control != nil && len(p.Control) != 20 {
				t.Errorf("it gives %+v", p)
			}
		})
		if _, err := date.MarshalJSON(); err != nil {
			t.Errorf("its date cannot be stored: %v", err)
		}
	})
}

func FuzzAPackageHasOneSumHoweverItArrives(f *testing.F) {
	f.Add(unpack(f, signature), unpack(f, control), uint8(7))
	f.Add([]byte{}, unpack(f, member(".PKGINFO", "pkgname = old\n")), uint8(200))
	f.Fuzz(func(t *testing.T, first, second []byte, step uint8) {
		file := slices.Concat(pack(first), pack(second), data)
		whole, pieces := apk.NewHash(), apk.NewHash()
		whole.Write(file)
		for piece := range slices.Chunk(file, int(step)+1) {
			pieces.Write(piece)
		}
		if a, b := whole.Sum(nil), pieces.Sum(nil); !bytes.Equal(a, b) {
			t.Errorf("it has %x whole, and %x in pieces", a, b)
		}
	})
}
