// Package apk reads Alpine's files. An index or a package is a row of gzip members, each a piece of one
// tar archive: the signatures, if there are any; the control part, or the index; and a package's data.
package apk

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// largestPart bounds the signatures and a control part, unpacked. Real ones have a few kilobytes.
const largestPart = 16 << 20

const (
	signaturePrefix = ".SIGN."
	mostSignatures  = 8
)

var (
	errMixed    = errors.New("its signatures are mixed with other files")
	errTooLarge = fmt.Errorf("a part of it is larger than the limit of %d MiB", largestPart>>20)
)

// A Signature is one signer's, over all that follows the signatures.
type Signature struct {
	Name  string // like .SIGN.RSA256.key.rsa.pub
	Bytes []byte
}

// Is reports whether a file begins as Alpine's do.
func Is(file []byte) bool { return bytes.HasPrefix(file, []byte{0x1f, 0x8b}) }

// Split takes the signatures off a file, or off its head.
func Split(file []byte) (signatures []Signature, signed []byte, err error) {
	for range mostSignatures {
		first, _, err := openMember(bytes.NewReader(file))
		if err != nil {
			return nil, nil, err
		}
		if entry, err := first.Next(); err != nil || !strings.HasPrefix(entry.Name, signaturePrefix) {
			return signatures, file, err
		}
		if file, err = readMember(file, func(name string, content []byte) error {
			if signatures = append(signatures, Signature{name, content}); !strings.HasPrefix(name, signaturePrefix) {
				return errMixed
			}
			return nil
		}); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("it has more than the limit of %d signatures", mostSignatures)
}

func openMember(from *bytes.Reader) (*tar.Reader, *io.LimitedReader, error) {
	member, err := gzip.NewReader(from)
	if err != nil {
		return nil, nil, err
	}
	member.Multistream(false)
	limited := &io.LimitedReader{R: member, N: largestPart}
	return tar.NewReader(limited), limited, nil
}

// readMember visits the entries of a file's first member, and gives what follows that.
func readMember(file []byte, visit func(name string, content []byte) error) (rest []byte, err error) {
	from := bytes.NewReader(file)
	entries, member, err := openMember(from)
	for left := int64(largestPart); err == nil; {
		var entry *tar.Header
		var content []byte
		if entry, err = entries.Next(); err == nil {
			// A sparse entry's holes are not read from the member, so its limit does not see them.
			if left -= entry.Size; left < 0 {
				return nil, errTooLarge
			}
			content, err = io.ReadAll(entries)
		}
		if err == nil {
			err = visit(entry.Name, content)
		}
	}
	if member != nil && errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, member)
	}
	if member != nil && member.N == 0 {
		err = errTooLarge
	}
	return file[len(file)-from.Len():], err
}
