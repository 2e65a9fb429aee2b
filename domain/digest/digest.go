// Package digest names bytes by their hash.
package digest

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
	"time"

	"aptriever/domain/apk"
)

// An Algorithm is a hash strong enough to name a file by. The values are stored in catalogs.
type Algorithm uint8

// The algorithms, in order of preference: SHA-256 is the one that processors accelerate.
const (
	SHA256 Algorithm = iota + 1
	SHA512
	APK // an Alpine package, by the two hashes that apk checks
)

var algorithms = [...]struct {
	name string
	size int
	new  func() hash.Hash
}{
	SHA256: {"SHA256", sha256.Size, sha256.New},
	SHA512: {"SHA512", sha512.Size, sha512.New},
	APK:    {"APK", apk.Size, apk.NewHash},
}

// AlgorithmNamed gives the algorithm that Debian's files call name, in any letter case.
func AlgorithmNamed(name string) (Algorithm, bool) { return named(name, SHA256, SHA512) }

func named(name string, among ...Algorithm) (Algorithm, bool) {
	for _, a := range among {
		if strings.EqualFold(name, a.String()) {
			return a, true
		}
	}
	return 0, false
}

// Valid reports whether a is one of the algorithms.
func (a Algorithm) Valid() bool { return a > 0 && int(a) < len(algorithms) }

func (a Algorithm) String() string { return algorithms[a].name }

// Size is the length of a digest, in bytes.
func (a Algorithm) Size() int { return algorithms[a].size }

// New starts a hash.
func (a Algorithm) New() hash.Hash { return algorithms[a].new() }

// FromBytes wraps a finished hash's sum.
func (a Algorithm) FromBytes(sum []byte) Digest {
	d := Digest{algorithm: a}
	copy(d.sum[:a.Size()], sum)
	return d
}

// Of hashes data.
func (a Algorithm) Of(data []byte) Digest {
	h := a.New()
	h.Write(data)
	return a.FromBytes(h.Sum(nil))
}

// Parse reads a digest in hexadecimal.
func (a Algorithm) Parse(text string) (Digest, error) {
	sum, err := hex.DecodeString(text)
	if err != nil || len(sum) != a.Size() {
		return Digest{}, fmt.Errorf("%.140q is not a %s digest", text, a)
	}
	return a.FromBytes(sum), nil
}

// A Digest is the hash of a file. Digests compare with ==, and the zero value means none.
type Digest struct {
	algorithm Algorithm
	sum       [sha512.Size]byte
}

// Parse reads what String wrote.
func Parse(text string) (Digest, error) {
	name, sum, _ := strings.Cut(text, "-")
	a, ok := named(name, SHA256, SHA512, APK)
	if !ok {
		return Digest{}, fmt.Errorf("%.140q is not a digest", text)
	}
	return a.Parse(sum)
}

// IsZero reports whether d is no digest.
func (d Digest) IsZero() bool { return d.algorithm == 0 }

// Algorithm is the hash that made d.
func (d Digest) Algorithm() Algorithm { return d.algorithm }

// Bytes is the sum.
func (d Digest) Bytes() []byte { return d.sum[:d.algorithm.Size()] }

// Hex is the sum in hexadecimal.
func (d Digest) Hex() string { return hex.EncodeToString(d.Bytes()) }

// String gives the form SHA256-0123..., which is safe as a file name.
func (d Digest) String() string {
	if d.IsZero() {
		return ""
	}
	return d.algorithm.String() + "-" + d.Hex()
}

// ETag gives d as an entity tag.
func (d Digest) ETag() string { return `"` + hex.EncodeToString(d.sum[:16]) + `"` }

// Time gives a Last-Modified that stands for d: a second from 2001 to 2018. Other bytes under the same
// name then never match a client's validator, whichever mirror or daemon they came from.
func (d Digest) Time() time.Time {
	return time.Unix(1e9+int64(binary.BigEndian.Uint32(d.sum[:])>>3), 0).UTC()
}

// MarshalText gives String.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is Parse.
func (d *Digest) UnmarshalText(text []byte) (err error) {
	if *d = (Digest{}); len(text) > 0 {
		*d, err = Parse(string(text))
	}
	return err
}

// A Listing is what a release or an index promises of a file.
type Listing struct {
	Digest Digest
	Size   int64
}
