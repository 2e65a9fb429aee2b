package openpgp

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
)

const (
	beginMessage   = "-----BEGIN PGP SIGNED MESSAGE-----"
	beginSignature = "-----BEGIN PGP SIGNATURE-----"
)

var (
	errNotClearsigned = errors.New("the file does not start with a signed message")
	errStrayDash      = errors.New("a line of the signed message starts with a dash")
	errOutside        = errors.New("there is text outside the signature")
	errNoSignature    = errors.New("there is no signature")
	errUnclosed       = errors.New("an armoured block has no end")
)

// trimLine drops what a signature does not cover: the line's ending and the blanks before it.
func trimLine(line []byte) []byte { return bytes.TrimRight(bytes.TrimRight(line, "\r\n"), " \t") }

// splitClearsigned gives the signed text, and the rest of the file from its first signature on.
// The library's reader will not do: it passes over text that makes apt refuse the file.
func splitClearsigned(file []byte) (text, signature []byte, err error) {
	rest, err := skipHeader(file)
	if err != nil {
		return nil, nil, err
	}
	text = make([]byte, 0, len(rest))
	for raw := range bytes.Lines(rest) {
		line, escaped := bytes.CutPrefix(trimLine(raw), []byte("- "))
		if !escaped && string(line) == beginSignature {
			return bytes.TrimSuffix(text, []byte("\n")), rest, nil
		}
		if !escaped && bytes.HasPrefix(line, []byte("-")) {
			return nil, nil, errStrayDash
		}
		text = append(append(text, line...), '\n')
		rest = rest[len(raw):]
	}
	return nil, nil, errNoSignature
}

// skipHeader gives what follows the first empty line of a clearsigned file.
func skipHeader(file []byte) ([]byte, error) {
	line, rest, _ := bytes.Cut(file, []byte("\n"))
	if string(trimLine(line)) != beginMessage {
		return nil, errNotClearsigned
	}
	for len(trimLine(line)) > 0 {
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		if bytes.HasPrefix(line, []byte("-")) {
			return nil, errStrayDash
		}
	}
	return rest, nil
}

// dearmour decodes and joins all blocks of one kind, and reports whether any line lies outside them.
func dearmour(data []byte, kind string) (packets []byte, outside bool, err error) {
	begin, end := []byte("-----BEGIN "+kind+"-----"), []byte("-----END "+kind+"-----")
	for {
		before, _, found := bytes.Cut(data, begin)
		outside = outside || len(before) > 0
		if !found {
			return packets, outside, nil
		}
		block, after, closed := bytes.Cut(data[len(before):], end)
		if !closed || bytes.Contains(block, []byte("\n-")) {
			return nil, false, errUnclosed
		}
		decoded, err := decodeBlock(io.MultiReader(bytes.NewReader(block), bytes.NewReader(end)))
		if err != nil {
			return nil, false, fmt.Errorf("an armoured block is damaged: %w", err)
		}
		packets, data = append(packets, decoded...), skipLineEnd(after)
	}
}

func skipLineEnd(data []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimLeft(data, " \t\r"), []byte("\n"))
}

func decodeBlock(r io.Reader) ([]byte, error) {
	block, err := armor.Decode(r)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(block.Body)
}
