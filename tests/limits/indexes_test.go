package limits_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"aptriever/tests/rig"
)

func BenchmarkIndex(b *testing.B) {
	tryBothSides(b,
		limit{name: "unpacked", at: 2 << 30, past: 2<<30 + 1, words: "limit of 2 GiB", prepare: indexOfSize},
		limit{name: "files", at: 2_000_000, past: 2_000_001, words: "limit of 2000000 files", prepare: indexOfFiles},
		limit{name: "line", at: 4 << 20, past: 4<<20 + 1, words: "limit of 4 MiB", prepare: indexWithLine},
		limit{name: "source-files", at: 10_000, past: 10_001, words: "unlisted", prepare: sourceOfFiles},
		limit{name: "xz-dictionary", at: 64 << 20, past: 128 << 20, words: "limit of 64 MiB", prepare: xzWithDictionary},
		limit{name: "lzma-dictionary", at: 64 << 20, past: 64<<20 + 1, words: "limit of 64 MiB", prepare: lzmaWithDictionary},
		limit{name: "zstd-window", at: 128 << 20, past: 256 << 20, words: "limit of 128 MiB", prepare: zstdWithWindow},
	)
}

func BenchmarkAlpineIndex(b *testing.B) {
	const tarHeaders = 4096
	tryBothSides(b,
		limit{name: "packed", at: 9_900_000, past: 10_000_001, words: "limit of 10 MB", prepare: alpineOfNoise},
		limit{name: "unpacked", at: 256<<20 - tarHeaders, past: 256<<20 + 1, words: "limit of 256 MiB", prepare: alpineOfSize},
		limit{name: "line", at: 4 << 20, past: 4<<20 + 1, words: "limit of 4 MiB", prepare: alpineWithLine},
		limit{name: "packages", at: 500_000, past: 500_001, words: "limit of 500000 packages", prepare: alpineOfPackages},
	)
}

// BenchmarkLongNames sends small files that unpack to names of megabytes, in places where names are kept or hashed.
func BenchmarkLongNames(b *testing.B) {
	const count = 400
	long := strings.Repeat("x", 4<<20-200)
	for name, write := range map[string]func(io.Writer, int){
		"packages":  func(w io.Writer, i int) { fmt.Fprintf(w, "Package: %d%s\n%s", i, long, stanza(i)) },
		"provides":  func(w io.Writer, i int) { fmt.Fprintf(w, "Provides: %d%s\n%s", i, long, stanza(i)) },
		"files":     func(w io.Writer, i int) { fmt.Fprintf(w, "Checksums-Sha256: %s 1 %d%s\n", anyDigest, i, long) },
		"directory": func(w io.Writer, _ int) { fmt.Fprintf(w, "Directory: %s\n%s\n", long, checksums(1000)) },
	} {
		b.Run(name, func(b *testing.B) {
			s := newSite(b, rig.Config{})
			update := s.publish(packages+".zst", zstdOf(b, func(w io.Writer) {
				for i := range count {
					write(w, i)
				}
				fmt.Fprint(w, "\n", stanza(count))
			}))
			s.measure(b, func() {
				update(asScript)
				must(b, s.listed(debPath(count)))
			})
		})
	}
}

var anyDigest = rig.SHA256.Of(nil)

func debPath(i int) string { return fmt.Sprintf("pool/main/p%d_1_amd64.deb", i) }

func stanza(i int) string {
	return fmt.Sprintf("Filename: %s\nSize: 1\nSHA256: %064x\n\n", debPath(i), i)
}

func checksums(count int) string {
	text := []byte("Checksums-Sha256:\n")
	for i := range count {
		text = fmt.Appendf(text, " %s 1 a_%d.tar.gz\n", anyDigest, i)
	}
	return string(text)
}

// fill writes so many bytes of a field that neither apt nor apk knows.
func fill(w io.Writer, size int) {
	const length = 1 << 15
	for line := padded("X:", length, "\n"); size >= 2*length; size -= length {
		fmt.Fprint(w, line)
	}
	fmt.Fprint(w, padded("X:", size, "\n"))
}

// aStanzaAnd writes an index of some size that lists the first package.
func aStanzaAnd(size int) func(io.Writer) {
	return func(w io.Writer) {
		fmt.Fprint(w, stanza(0))
		fill(w, size-len(stanza(0)))
	}
}

func packed[W io.WriteCloser](b *testing.B, packer func(io.Writer) (W, error), write func(io.Writer)) []byte {
	var file bytes.Buffer
	w, err := packer(&file)
	must(b, err)
	write(w)
	must(b, w.Close())
	return file.Bytes()
}

func zstdOf(b *testing.B, write func(io.Writer), options ...zstd.EOption) []byte {
	return packed(b, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w, options...) }, write)
}

// reading gives the attempt to have an index list a file.
func (s *site) reading(name string, index []byte, file string) func() error {
	update := s.publish(name, index)
	return func() error {
		update(asApt)
		return s.listed(file)
	}
}

func indexOfSize(s *site, size int) func() error {
	return s.reading(packages+".zst", zstdOf(s.b, aStanzaAnd(size)), debPath(0))
}

func indexOfFiles(s *site, count int) func() error {
	return s.reading(packages+".zst", zstdOf(s.b, func(w io.Writer) {
		for i := range count {
			fmt.Fprint(w, stanza(i))
		}
	}), debPath(count-1))
}

func indexWithLine(s *site, length int) func() error {
	return s.reading(packages, []byte(padded("X:", length, "\n")+stanza(0)), debPath(0))
}

func sourceOfFiles(s *site, count int) func() error {
	return s.reading("main/source/Sources", []byte("Directory: pool/main\n"+checksums(count)), fmt.Sprintf("pool/main/a_%d.tar.gz", count-1))
}

// overflowing is more than any dictionary that is allowed, so that all of one is used.
const overflowing = 160 << 20

// xzWithDictionary rewrites the first block's header, to a power of two. A writer would need gigabytes for it.
func xzWithDictionary(s *site, size int) func() error {
	file := packed(s.b, xz.NewWriter, aStanzaAnd(overflowing))
	header := file[12:24]
	header[4] = byte(2 * (bits.TrailingZeros(uint(size)) - 12))
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	return s.reading(packages+".xz", file, debPath(0))
}

func lzmaWithDictionary(s *site, size int) func() error {
	file := packed(s.b, lzma.NewWriter, aStanzaAnd(overflowing))
	binary.LittleEndian.PutUint32(file[1:], uint32(size))
	return s.reading(packages+".lzma", file, debPath(0))
}

func zstdWithWindow(s *site, size int) func() error {
	return s.reading(packages+".zst", zstdOf(s.b, aStanzaAnd(overflowing), zstd.WithWindowSize(size)), debPath(0))
}

const (
	alpinePackage = "P:a\nV:1\nA:x86_64\nS:1\nC:Q1AAAAAAAAAAAAAAAAAAAAAAAAAAA=\n\n"
	alpineFolder  = "edge/main/x86_64/"
)

// readingAlpine publishes an index in place of another. The first is served even if it cannot be read.
func (s *site) readingAlpine(index []byte) func() error {
	s.put(alpineFolder+"APKINDEX.tar.gz", rig.UnsignedApkIndex(nil, time.Now().Add(-time.Hour)))
	must(s.b, s.get(s.url(alpineFolder+"APKINDEX.tar.gz")))
	s.put(alpineFolder+"APKINDEX.tar.gz", index)
	return func() error {
		if err := s.get(s.url(alpineFolder+"APKINDEX.tar.gz"), "Cache-Control: no-cache"); err != nil {
			return err
		}
		return s.listed(alpineFolder + "a-1.apk")
	}
}

func alpineIndex(text []byte) []byte {
	return rig.UnsignedApkIndex(slices.Concat([]byte(alpinePackage), text), time.Now())
}

// alpineOfNoise packs lines that do not compress.
func alpineOfNoise(s *site, size int) func() error {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	return s.readingAlpine(alpineIndex(slices.Concat([]byte("X:"), bytes.ReplaceAll(noise, []byte("\n"), []byte("\nX:")))))
}

func alpineOfSize(s *site, size int) func() error {
	var text bytes.Buffer
	fill(&text, size-len(alpinePackage))
	return s.readingAlpine(alpineIndex(text.Bytes()))
}

func alpineWithLine(s *site, length int) func() error {
	return s.readingAlpine(alpineIndex([]byte(padded("X:", length, "\n"))))
}

func alpineOfPackages(s *site, count int) func() error {
	return s.readingAlpine(alpineIndex(bytes.Repeat([]byte(alpinePackage), count-1)))
}
