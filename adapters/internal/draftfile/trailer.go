package draftfile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"

	"aptriever/domain/span"
)

// A trailer is: the file's size (8 bytes), the number of spans (1), the spans (16 each), and a CRC (4).
// It states its own length, so a short one can be written over a long one.
const (
	countOffset = 8
	spansOffset = countOffset + 1
	spanSize    = 16
	maxSpans    = 255 // any more are fetched again
	maxTrailer  = spansOffset + maxSpans*spanSize + crc32.Size
)

func encodeTrailer(size int64, have span.Set) []byte {
	have = have[:min(len(have), maxSpans)]
	trailer, _ := binary.Append(nil, binary.BigEndian, size) // fails only for types of no fixed size
	trailer, _ = binary.Append(append(trailer, byte(len(have))), binary.BigEndian, have)
	return binary.BigEndian.AppendUint32(trailer, crc32.ChecksumIEEE(trailer))
}

// decodeTrailer gives no spans for a trailer that is torn, or was written for another size.
func decodeTrailer(size int64, trailer [maxTrailer]byte) (have span.Set) {
	noted := make(span.Set, trailer[countOffset])
	_, err := binary.Decode(trailer[spansOffset:], binary.BigEndian, noted)
	if err != nil || !bytes.HasPrefix(trailer[:], encodeTrailer(size, noted)) {
		return nil
	}
	for _, s := range noted {
		have.Add(s.Within(span.Span{To: size}))
	}
	return have
}

func writeTrailer(file *os.File, size int64, have span.Set) error {
	_, err := file.WriteAt(encodeTrailer(size, have), size)
	return err
}

// recoverSpans gives the bytes that a draft seems to hold. An unfinished draft has a trailer
// from the start, so one of exactly the file's size was committed and holds them all.
func recoverSpans(file *os.File, size int64) (span.Set, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == size {
		var all span.Set
		all.Add(span.Span{To: size})
		return all, nil
	}
	var trailer [maxTrailer]byte
	_, _ = file.ReadAt(trailer[:], size) // whatever is not read fails the CRC
	if have := decodeTrailer(size, trailer); len(have) > 0 {
		return have, nil
	}
	return nil, writeTrailer(file, size, nil)
}
