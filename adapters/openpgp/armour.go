package openpgp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
)

var (
	errOutside     = errors.New("there is text outside the signature")
	errNoSignature = errors.New("there is no signature")
	errUnclosed    = errors.New("an armoured block has no end")
	errChecksum    = errors.New("it does not end with its checksum")
)

// fromChecksum finds a block's checksum line, and all that follows it.
var fromChecksum = regexp.MustCompile(`(?s)\n[ \t]*=\S{4}\s.*`)

// dearmour decodes and joins all blocks of one kind, and reports whether any line lies outside them.
func dearmour(data []byte, kind string) (packets []byte, outside bool, err error) {
	begin, end := []byte("-----BEGIN "+kind+"-----"), []byte("\n-----END "+kind+"-----")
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
		decoded, err := decodeBlock(data[len(before) : len(data)-len(after)])
		if err != nil {
			return nil, false, fmt.Errorf("an armoured block is damaged: %w", err)
		}
		packets, data = append(packets, decoded...), skipLineEnd(after)
	}
}

func skipLineEnd(data []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimLeft(data, " \t\r"), []byte("\n"))
}

func decodeBlock(text []byte) ([]byte, error) {
	block, err := armor.Decode(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	packets, err := io.ReadAll(block.Body)
	if err != nil {
		return nil, err
	}
	return packets, checkEnding(text, block.Type, packets)
}

// checkEnding does what the library leaves out: it stops at a checksum without reading it, where gpgv refuses a wrong one.
func checkEnding(text []byte, kind string, packets []byte) error {
	var right bytes.Buffer
	w, err := armor.Encode(&right, kind, nil)
	if err != nil {
		return err
	}
	_, err = w.Write(packets)
	if err = errors.Join(err, w.Close()); err != nil {
		return err
	}
	if ending := endingOf(text); ending != "" && ending != endingOf(right.Bytes()) {
		return errChecksum
	}
	return nil
}

// endingOf gives a block from its checksum on, without blanks, or "" if it has no checksum.
func endingOf(text []byte) string {
	return string(bytes.Join(bytes.Fields(fromChecksum.Find(text)), nil))
}
