package httpfront

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"

	"golang.org/x/net/http/httpguts"
)

const (
	headLimit = 64 << 10
	readSize  = 4 << 10
)

// An inbox holds what a client has sent. Unlike a bufio.Reader, it gives requests without ever blocking.
type inbox struct {
	buffer  []byte
	start   int  // of the unread bytes
	scanned int  // unread bytes known to be whole lines, none of them blank
	ended   bool // the client has closed, or the connection is broken
}

func (in *inbox) unread() []byte { return in.buffer[in.start:] }
func (in *inbox) isEmpty() bool  { return len(in.unread()) == 0 }
func (in *inbox) isFull() bool   { return len(in.unread()) >= headLimit }
func (in *inbox) discard()       { in.start, in.scanned = len(in.buffer), 0 }

// fill reads once.
func (in *inbox) fill(from io.Reader) error {
	if in.start > 0 {
		in.buffer, in.start = append(in.buffer[:0], in.unread()...), 0
	}
	if len(in.buffer) == cap(in.buffer) {
		in.buffer = slices.Grow(in.buffer, readSize)
	}
	n, err := from.Read(in.buffer[len(in.buffer):min(cap(in.buffer), headLimit)])
	in.buffer = in.buffer[:len(in.buffer)+n]
	if n > 0 {
		return nil
	}
	in.ended = err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
	return err
}

// next gives the zero request if no whole one has arrived.
func (in *inbox) next() (request, *refusal) {
	in.start = len(in.buffer) - len(bytes.TrimLeft(in.unread(), "\r\n"))
	switch head := in.takeHead(); {
	case head != "":
		return parseRequest(head)
	case in.isFull() && in.scanned == 0:
		return request{}, &refusal{http.StatusRequestURITooLong, "the request's first line is longer than 64 KiB"}
	case in.isFull():
		return request{}, &refusal{http.StatusRequestHeaderFieldsTooLarge, "the request's header is larger than 64 KiB"}
	case !in.isEmpty() && !httpguts.IsTokenRune(rune(in.unread()[0])):
		return request{}, malformed("this is not plain HTTP")
	}
	return request{}, nil
}

// takeHead gives the lines before the first blank one.
func (in *inbox) takeHead() string {
	unread := in.unread()
	for {
		line, _, whole := bytes.Cut(unread[in.scanned:], []byte("\n"))
		if !whole {
			return ""
		}
		if len(line) == 0 || string(line) == "\r" {
			head := string(unread[:in.scanned])
			in.start, in.scanned = in.start+in.scanned+len(line)+1, 0
			return head
		}
		in.scanned += len(line) + 1
	}
}
