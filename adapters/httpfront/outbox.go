package httpfront

import (
	"bytes"
	"errors"
	"io"
	"net/http/httputil"
)

const flushSize = bufferSize / 2 // leaves room for a head and a small body

// An outbox gathers answers into few writes.
type outbox struct {
	to         io.Writer
	buffer     *bytes.Buffer // nil: nothing to write
	finished   []*turn       // whole in the buffer; they are done when it is written
	date       string
	dateSecond int64
}

func (o *outbox) borrow() {
	if o.buffer == nil {
		o.buffer = borrowBuffer()
	}
}

// finish takes a turn whose answer is complete. It may stay in the buffer, to share a write with the next.
func (o *outbox) finish(t *turn) error {
	o.finished = append(o.finished, t)
	if o.buffer == nil || o.buffer.Len() >= flushSize || t.last {
		return o.flush()
	}
	return nil
}

func (o *outbox) flush() (err error) {
	if o.buffer != nil {
		_, err = o.buffer.WriteTo(o.to)
		giveBack(o.buffer)
		o.buffer = nil
	}
	for _, t := range o.finished {
		t.reply.Done(t.status, t.sent, err)
	}
	clear(o.finished)
	o.finished = o.finished[:0]
	return err
}

// load reads a small body straight into the buffer.
func (o *outbox) load(t *turn, body io.Reader, length int64) error {
	o.buffer.Grow(int(length))
	room := o.buffer.AvailableBuffer()[:length]
	if _, err := io.ReadFull(body, room); err != nil {
		return err
	}
	o.buffer.Write(room)
	t.sent = length
	return nil
}

// relay sends a body of known length as it comes.
func (o *outbox) relay(t *turn, body io.Reader, length int64) error {
	err := o.relayAll(t, o.to, io.LimitReader(body, length))
	if err == nil && t.sent < length {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (o *outbox) relayChunks(t *turn, body io.Reader) error {
	if err := o.relayAll(t, chunkWriter{o}, body); err != nil {
		return err
	}
	o.borrow()
	o.buffer.WriteString("0\r\n\r\n")
	return nil
}

// relayAll is io.Copy, except that it withholds bytes that come with an error: they could complete a wrong body.
func (o *outbox) relayAll(t *turn, to io.Writer, body io.Reader) error {
	if err := o.flush(); err != nil {
		return err
	}
	buffer := borrowBuffer()
	defer giveBack(buffer)
	room := buffer.AvailableBuffer()[:buffer.Cap()]
	for {
		n, readErr := body.Read(room)
		if readErr != nil && readErr != io.EOF { // a wrapped EOF is a failure, not the end
			return readErr
		}
		if n > 0 {
			written, err := to.Write(room[:n])
			if t.sent += int64(written); err != nil {
				return err
			}
		}
		if readErr != nil {
			return nil
		}
	}
}

// A chunkWriter sends each chunk with its framing in one write.
type chunkWriter struct{ *outbox }

func (w chunkWriter) Write(p []byte) (int, error) {
	w.borrow()
	n, err := httputil.NewChunkedWriter(w.buffer).Write(p)
	return n, errors.Join(err, w.flush())
}
