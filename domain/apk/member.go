// Package apk reads Alpine's files. An index or a package is a row of gzip members, each a piece of one
// tar archive: the signatures, if there are any; the control part, or the index; and a package's data.
package apk

import (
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

var errMixed = errors.New("its signatures are mixed with other files")

// A Signature is one signer's, over all that follows the signatures.
type Signature struct {
	Name  string // like .SIGN.RSA256.key.rsa.pub
	Bytes []byte
}

// Is reports whether a file begins as Alpine's do.
func Is(file []byte) bool { return bytes.HasPrefix(file, []byte{0x1f, 0x8b}) }

// Split takes the signatures off a file, or off its head.
func Split(file []byte) (signatures []Signature, signed []byte, err error) {
	for len(signatures) <= mostSignatures {
		first, err := openMember(bytes.NewReader(file))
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

func openMember(from *bytes.Reader) (*tarball, error) {
	member, err := gzip.NewReader(from)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return newTarball(member, largestPart), nil
}

// readMember visits the entries of a file's first member, and gives what follows that.
func readMember(file []byte, visit func(name string, content []byte) error) (rest []byte, err error) {
	from := bytes.NewReader(file)
	entries, err := openMember(from)
	if err != nil {
		return nil, err
	}
	for err == nil {
		err = visitNext(entries, visit)
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, entries.plain)
	}
	return file[len(file)-from.Len():], err
}

func visitNext(entries *tarball, visit func(name string, content []byte) error) error {
	entry, err := entries.Next()
	if err != nil {
		return err
	}
	content, err := io.ReadAll(entries)
	if err != nil {
		return err
	}
	return visit(entry.Name, content)
}
