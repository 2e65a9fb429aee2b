package httpmirror

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

var errWrongLength = errors.New("the body is not as long as its range")

// A body has the connection's socket on loan until it ends.
type body struct {
	conn      *conn
	release   func() bool
	abandoned atomic.Pointer[error] // why it was closed or withdrawn

	mu     sync.Mutex // held through a read
	source io.Reader
	left   int64        // negative: unknown
	ahead  bytes.Buffer // read early, to clear the way for other answers
	ended  error        // set when the socket has been given back
}

func (b *body) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cause := b.abandoned.Load(); cause != nil {
		return 0, *cause
	}
	if b.ahead.Len() > 0 {
		return b.ahead.Read(p)
	}
	return b.readSocket(p)
}

func (b *body) readSocket(p []byte) (int, error) {
	if b.ended != nil {
		return 0, b.ended
	}
	n, err := b.source.Read(p)
	if b.left >= 0 {
		n, err = b.count(n, err)
	}
	if err != nil {
		b.end(err)
	}
	return n, b.ended
}

// count holds a chunked part to the length of its range.
func (b *body) count(n int, err error) (int, error) {
	if int64(n) > b.left {
		return 0, errWrongLength
	}
	if b.left -= int64(n); b.left > 0 && errors.Is(err, io.EOF) {
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

func (b *body) end(err error) {
	if errors.Is(err, io.EOF) {
		b.ended = io.EOF
		b.conn.returned <- nil
		return
	}
	b.ended = *cmp.Or(b.abandoned.Load(), new(classify(err)))
	b.conn.returned <- b.ended
}

// Close does not wait for the network: the connection's goroutine drains the rest.
func (b *body) Close() error {
	b.release()
	b.abandon(errUnread)
	return nil
}

func (b *body) abandon(cause error) {
	if !b.abandoned.CompareAndSwap(nil, &cause) {
		return
	}
	if !b.mu.TryLock() {
		b.interrupt()
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	if b.ended == nil {
		b.ended = cause
		b.conn.returned <- errUnread
	}
}

// interrupt ends a read in progress, unless the socket has gone on to another answer.
func (b *body) interrupt() {
	b.conn.mu.Lock()
	defer b.conn.mu.Unlock()
	if x := b.conn.first(); x != nil && x.body == b {
		b.conn.drop()
	}
}
