package httpfront

import (
	"bytes"
	"sync"
	"sync/atomic"
)

const (
	bufferSize = 128 << 10
	// Each client that is slow to read holds a buffer. Past so many, further ones start small.
	mostLarge = 128
	smallSize = 16 << 10
)

// Buffers are borrowed for one batch of answers, so that an idle connection holds none.
var (
	largeBuffers, smallBuffers = poolOf(bufferSize), poolOf(smallSize)
	lent                       atomic.Int32
)

func poolOf(size int) *sync.Pool {
	return &sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, size)) }}
}

func borrowBuffer() *bytes.Buffer {
	from := largeBuffers
	if lent.Add(1) > mostLarge {
		from = smallBuffers
	}
	buffer, _ := from.Get().(*bytes.Buffer)
	return buffer
}

func giveBack(buffer *bytes.Buffer) {
	lent.Add(-1)
	switch buffer.Reset(); {
	case buffer.Cap() >= bufferSize:
		largeBuffers.Put(buffer)
	case buffer.Cap() == smallSize:
		smallBuffers.Put(buffer)
	}
}
