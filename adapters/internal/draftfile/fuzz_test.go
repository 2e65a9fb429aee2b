package draftfile

import (
	"encoding/binary"
	"testing"

	"aptriever/domain/span"
)

func FuzzATrailerClaimsOnlyNotedBytesOfItsFile(f *testing.F) {
	f.Add(uint32(100), encodeTrailer(0, span.Set{{From: 0, To: 10}, {From: 90, To: 200}})[spansOffset:], uint8(0))
	f.Fuzz(func(t *testing.T, size uint32, spans []byte, torn uint8) {
		noted := make(span.Set, len(spans)/spanSize)
		_, _ = binary.Decode(spans, binary.BigEndian, noted) // there are enough bytes
		written := encodeTrailer(int64(size), noted)
		var trailer [maxTrailer]byte
		copy(trailer[:], written[:max(0, len(written)-int(torn))])
		var whole span.Set
		for _, s := range noted {
			whole.Add(s.Within(span.Span{To: int64(size)}))
		}
		end := int64(-1)
		for _, s := range decodeTrailer(int64(size), trailer) {
			if s.From <= end || s.Empty() || s.To > int64(size) || len(whole.Missing(s)) > 0 {
				t.Errorf("%v comes of %v", s, noted)
			}
			end = s.To
		}
	})
}
