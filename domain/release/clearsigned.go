package release

import (
	"bytes"
	"errors"
)

const (
	beginMessage   = "-----BEGIN PGP SIGNED MESSAGE-----"
	beginSignature = "-----BEGIN PGP SIGNATURE-----"
)

var (
	errNotClearsigned = errors.New("the file does not start with a signed message")
	errStrayDash      = errors.New("a line of the signed message starts with a dash")
)

// SplitClearsigned gives the signed text of a file or of its head, and all from its first signature on.
// Whoever checks the signature and whoever reads the text must both use it: where two readers
// differ, a mirror can show each another text. Like apt, it passes over nothing before the message.
func SplitClearsigned(file []byte) (text, signature []byte, err error) {
	rest, err := skipHeader(file)
	if err != nil {
		return nil, nil, err
	}
	text = make([]byte, 0, len(rest)+1)
	for raw := range bytes.Lines(rest) {
		line, escaped := bytes.CutPrefix(trimLine(raw), []byte("- "))
		if !escaped && string(line) == beginSignature {
			break
		}
		if !escaped && bytes.HasPrefix(line, []byte("-")) {
			return nil, nil, errStrayDash
		}
		text = append(append(text, line...), '\n')
		rest = rest[len(raw):]
	}
	return bytes.TrimSuffix(text, []byte("\n")), rest, nil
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

// trimLine drops what a signature does not cover: the line's ending and the blanks before it.
func trimLine(line []byte) []byte { return bytes.TrimRight(bytes.TrimRight(line, "\r\n"), " \t") }
