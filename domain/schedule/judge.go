package schedule

import (
	"aptriever/domain/pool"
	"aptriever/domain/span"
)

// A Head is what an answer says of its body.
type Head struct {
	Ranged bool
	Offset int64
	Length int64 // -1: unknown
	Total  int64 // the file's size; -1: unknown
}

// Judge says why a body is not worth reading as the asked bytes of a file of some size, if so.
func (h Head) Judge(asked span.Span, size int64) pool.Failure {
	switch {
	case h.Total >= 0 && h.Total != size:
		return pool.Failf(pool.Wrong, "offered %d bytes for a file whose size and digest are listed, with %d", h.Total, size)
	case !h.Ranged && asked.Len() != size, h.Offset == asked.From && h.Length > asked.Len():
		return pool.Failf(pool.NoRanges, "ignores ranges")
	case h.Offset != asked.From:
		return pool.Failf(pool.Wrong, "sent another range than the one asked for")
	}
	return pool.Failure{}
}
