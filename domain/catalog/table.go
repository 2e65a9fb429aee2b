package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sort"

	"aptriever/domain/digest"
	"aptriever/domain/route"
)

// A table is one index, boiled down to be searched where it lies on disk:
//
//	magic, then for each algorithm the number of its records, then for each algorithm its records, sorted
//	record: the first 16 bytes of the path's SHA-256, the size, the digest
const (
	magic      = "aptrcat1"
	keySize    = 16
	headerSize = len(magic) + 4*len(algorithms)
)

var algorithms = [...]digest.Algorithm{digest.SHA256, digest.SHA512, digest.APK}

type key [keySize]byte

func keyOf(p route.Path) key {
	sum := sha256.Sum256([]byte(p))
	return key(sum[:keySize])
}

func recordSize(a digest.Algorithm) int { return keySize + 8 + a.Size() }

// records is the records of one algorithm, while a table is built.
type records struct {
	data []byte
	size int
}

func (r *records) at(i int) []byte    { return r.data[i*r.size : (i+1)*r.size] }
func (r *records) Len() int           { return len(r.data) / r.size }
func (r *records) Less(i, j int) bool { return bytes.Compare(r.at(i), r.at(j)) < 0 }
func (r *records) Swap(i, j int) {
	var spare [128]byte
	copy(spare[:], r.at(i))
	copy(r.at(i), r.at(j))
	copy(r.at(j), spare[:])
}

// A Builder gathers the entries of one table.
type Builder struct{ records [len(algorithms)]records }

// Add lists a file.
func (b *Builder) Add(p route.Path, l digest.Listing) {
	k, r := keyOf(p), &b.records[slices.Index(algorithms[:], l.Digest.Algorithm())]
	r.data = append(binary.BigEndian.AppendUint64(append(r.data, k[:]...), uint64(l.Size)), l.Digest.Bytes()...)
}

// Bytes gives the table in its stored form.
func (b *Builder) Bytes() []byte {
	parts := [][]byte{[]byte(magic)}
	for i, a := range algorithms {
		r := &b.records[i]
		r.size = recordSize(a)
		sort.Sort(r)
		parts[0] = binary.BigEndian.AppendUint32(parts[0], uint32(r.Len()))
		parts = append(parts, r.data)
	}
	return slices.Concat(parts...)
}

// A Table gives the size and digest of the files of one index.
type Table struct {
	data   io.ReaderAt
	counts [len(algorithms)]int
}

// OpenTable reads a stored table where it lies.
func OpenTable(data io.ReaderAt, size int) (*Table, error) {
	var header [headerSize]byte
	_, err := data.ReadAt(header[:], 0)
	t, expected := &Table{data: data}, headerSize
	for i, a := range algorithms {
		t.counts[i] = int(binary.BigEndian.Uint32(header[len(magic)+4*i:]))
		expected += t.counts[i] * recordSize(a)
	}
	if err != nil || string(header[:len(magic)]) != magic || size != expected {
		return nil, errors.New("not a whole catalog table")
	}
	return t, nil
}

// Digests yields the digest of every file.
func (t *Table) Digests(yield func(digest.Digest) bool) {
	start := headerSize
	for i, a := range algorithms {
		record := make([]byte, recordSize(a))
		for range t.counts[i] {
			_, _ = t.data.ReadAt(record, int64(start)) // within the length that OpenTable checked
			if start += len(record); !yield(a.FromBytes(record[keySize+8:])) {
				return
			}
		}
	}
}

// find looks a path up. One that the index lists twice with different bytes counts as not listed, and so do all on a failing disk.
func (t *Table) find(k key) (digest.Listing, bool) {
	failed := false
	start := headerSize
	buffer := make([]byte, 2*recordSize(digest.SHA512))
	for i, a := range algorithms {
		size, count := recordSize(a), t.counts[i]
		read := func(n int, into []byte) []byte {
			length, _ := t.data.ReadAt(into, int64(start+n*size))
			failed = failed || length < len(into)
			return into
		}
		n, found := sort.Find(count, func(n int) int { return bytes.Compare(k[:], read(n, buffer[:keySize])) })
		if !found {
			start += count * size
			continue
		}
		first := read(n, buffer[:size])
		for n++; n < count && key(read(n, buffer[size:2*size])) == k; n++ {
			if !bytes.Equal(first, buffer[size:2*size]) {
				return digest.Listing{}, false
			}
		}
		return digest.Listing{Digest: a.FromBytes(first[keySize+8:]), Size: int64(binary.BigEndian.Uint64(first[keySize:]))}, !failed
	}
	return digest.Listing{}, false
}
