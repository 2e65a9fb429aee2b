package span_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aptriever/domain/span"
)

const size = 40

func drawSpan(t *rapid.T) span.Span {
	return span.Span{From: rapid.Int64Range(0, size).Draw(t, "from"), To: rapid.Int64Range(0, size).Draw(t, "to")}
}

// runs gives the spans within bounds where the bytes have a value.
func runs(bytes []bool, value bool, bounds span.Span) (set span.Set) {
	for at := bounds.From; at < bounds.To; at++ {
		switch last := len(set) - 1; {
		case bytes[at] != value:
		case last >= 0 && set[last].To == at:
			set[last].To++
		default:
			set = append(set, span.Span{From: at, To: at + 1})
		}
	}
	return set
}

func TestASetAgreesWithOneFlagPerByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set span.Set
		bytes := make([]bool, size+1)
		for range 20 {
			s, add := drawSpan(t), rapid.Bool().Draw(t, "add")
			if add {
				set.Add(s)
			} else {
				set.Remove(s)
			}
			for at := s.From; at < s.To; at++ {
				bytes[at] = add
			}
			if want := runs(bytes, true, span.Span{To: size}); !slices.Equal(set, want) {
				t.Fatalf("the set is %v, want %v", set, want)
			}
			if asked := drawSpan(t); !slices.Equal(set.Missing(asked), runs(bytes, false, asked)) {
				t.Fatalf("of %v, %v lacks %v", asked, set, set.Missing(asked))
			}
			if set.Prefix() != int64(slices.Index(bytes, false)) || set.Len()+set.Missing(span.Span{To: size}).Len() != size {
				t.Fatalf("%v has the prefix %d and the length %d", set, set.Prefix(), set.Len())
			}
		}
	})
}

func TestWithin(t *testing.T) {
	s := span.Span{From: 10, To: 20}
	if got := s.Within(span.Span{From: 15, To: 30}); got != (span.Span{From: 15, To: 20}) {
		t.Errorf("the overlap is %v", got)
	}
	if got := s.Within(span.Span{From: 25, To: 30}); !got.Empty() || got.Len() != 0 {
		t.Errorf("spans that lie apart share %v", got)
	}
}
