package draftfile

import (
	"testing"

	"aptriever/domain/span"
)

func TestTrailerKeepsTheFirstOfManySpans(t *testing.T) {
	var have span.Set
	for i := range int64(1000) {
		have.Add(span.Span{From: 2 * i, To: 2*i + 1})
	}
	if got := decodeTrailer(2000, [maxTrailer]byte(encodeTrailer(2000, have))); len(got) != maxSpans {
		t.Errorf("got %d spans", len(got))
	}
}
