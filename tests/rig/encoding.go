package rig

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// A Hash is a digest algorithm, spelled as in a release file.
type Hash string

// The hashes that repositories use. apt does not accept MD5 alone.
const (
	MD5    Hash = "MD5Sum"
	SHA256 Hash = "SHA256"
	SHA512 Hash = "SHA512"
)

// Of returns the digest in hexadecimal.
func (h Hash) Of(data []byte) string {
	switch h {
	case MD5:
		return fmt.Sprintf("%x", md5.Sum(data))
	case SHA512:
		return fmt.Sprintf("%x", sha512.Sum512(data))
	default:
		return fmt.Sprintf("%x", sha256.Sum256(data))
	}
}

// table lists files by digest, size and name under a field's name.
func (h Hash) table(field string, files []namedFile) string {
	var text strings.Builder
	text.WriteString(field + ":\n")
	for _, f := range files {
		fmt.Fprintf(&text, " %s %d %s\n", h.Of(f.data), len(f.data), f.name)
	}
	return text.String()
}

type namedFile struct {
	name string
	data []byte
}

// A Compression is the ending of a compressed index's name.
type Compression string

// The compressions that apt reads.
const (
	Plain Compression = ""
	Gzip  Compression = ".gz"
	XZ    Compression = ".xz"
	Zstd  Compression = ".zst"
	Bzip2 Compression = ".bz2"
)

func (c Compression) apply(data []byte) []byte {
	var out bytes.Buffer
	switch c {
	case Plain:
		return data
	case Gzip:
		pour(gzip.NewWriter(&out), data)
	case XZ:
		pour(must(xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&out)), data)
	case Zstd:
		pour(must(zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))), data)
	case Bzip2: // Go can only read this format.
		cmd := exec.Command("bzip2")
		cmd.Stdin, cmd.Stdout = bytes.NewReader(data), &out
		check(cmd.Run())
	}
	return out.Bytes()
}

func pour(w io.WriteCloser, data []byte) {
	must(w.Write(data))
	check(w.Close())
}
