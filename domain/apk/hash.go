package apk

import (
	"crypto/sha1" //nolint:gosec // the format's own
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strings"
)

// Size is the length of a package's sum.
const Size = sha256.Size

// Sum gives what NewHash makes of a right package. It takes in the size, as a package may be signed anew.
func (p *Package) Sum() []byte { return sumOf(p.Control, p.Size) }

func sumOf(control []byte, size int64) []byte {
	sum := sha256.Sum256(binary.AppendVarint(append([]byte("apk"), control...), size))
	return sum[:]
}

// A packageHash checks a package as apk does: its control part by SHA-1, and its data by the SHA-256 that the
// control part gives. The sum of anything else is zero.
type packageHash struct {
	size    int64
	head    []byte // until the control part is complete
	tried   int    // its length at the last look
	broken  bool
	control hash.Hash
	data    hash.Hash // nil until then
	want    string    // "": an old package, whose control hash goes on over its data
}

// NewHash starts a package's hash.
func NewHash() hash.Hash { return &packageHash{} }

func (h *packageHash) Reset()       { *h = packageHash{} }
func (*packageHash) Size() int      { return Size }
func (*packageHash) BlockSize() int { return sha256.BlockSize }

func (h *packageHash) Write(p []byte) (int, error) {
	h.size += int64(len(p))
	switch {
	case h.data != nil:
		h.data.Write(p)
	case !h.broken:
		// Looking again only when it has doubled keeps the work in proportion.
		if h.head = append(h.head, p...); len(h.head) > 2*h.tried {
			h.readHead()
		}
	}
	return len(p), nil
}

func (h *packageHash) readHead() {
	h.tried = len(h.head)
	_, signed, err := Split(h.head)
	var data []byte
	if err == nil {
		data, err = readMember(signed, h.readControl)
	}
	if err != nil {
		h.broken = len(h.head) > largestPart || !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF)
		return
	}
	h.control, h.data = sha1.New(), sha256.New() //nolint:gosec // the format's own
	if h.want == "" {
		h.data = h.control
	}
	h.control.Write(signed[:len(signed)-len(data)])
	h.data.Write(data)
	h.head = nil
}

func (h *packageHash) readControl(name string, content []byte) error {
	for line := range strings.Lines(string(content)) {
		if value, ok := strings.CutPrefix(line, "datahash = "); ok && name == ".PKGINFO" {
			h.want = strings.TrimSpace(value)
		}
	}
	return nil
}

func (h *packageHash) Sum(to []byte) []byte {
	if h.data == nil && !h.broken {
		h.readHead()
	}
	if h.data == nil || h.want != "" && !strings.EqualFold(h.want, hex.EncodeToString(h.data.Sum(nil))) {
		return append(to, make([]byte, Size)...)
	}
	return append(to, sumOf(h.control.Sum(nil), h.size)...)
}
