package httpfront

import (
	"errors"
	"io"
	"net"
	"os"
	"time"

	"aptriever/domain/span"
)

const (
	stallLimit = 2 * time.Minute // apt reads nothing while it is busy
	// The kernel wakes a writer only when much of its buffer is free. Trying again finds a slow client's progress.
	writeRetry = 15 * time.Second
)

// A patientConn's writes fail only when they stop moving. It lies beneath TLS, which cannot resume after a timeout.
type patientConn struct{ net.Conn }

func (c patientConn) Write(p []byte) (written int, err error) {
	err = c.persist(func() (bool, error) {
		n, err := c.Conn.Write(p[written:])
		written += n
		return n > 0, err
	})
	return written, err
}

// sendFile leaves the copying to the kernel, where it can.
func (c patientConn) sendFile(file *os.File, part span.Span) (sent int64, err error) {
	err = c.persist(func() (bool, error) {
		// Where it cannot, a timeout leaves the file's offset past what was sent.
		if _, err := file.Seek(part.From+sent, io.SeekStart); err != nil {
			return false, err
		}
		n, err := io.Copy(c.Conn, io.LimitReader(file, part.Len()-sent))
		sent += n
		return n > 0, err
	})
	if err == nil && sent < part.Len() {
		err = io.ErrUnexpectedEOF
	}
	return sent, err
}

func (c patientConn) persist(write func() (moved bool, err error)) error {
	for stalled := time.Duration(0); ; {
		_ = c.SetWriteDeadline(time.Now().Add(writeRetry))
		moved, err := write()
		if stalled += writeRetry; moved {
			stalled = 0
		}
		if stalled >= stallLimit || !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
}

func (c patientConn) CloseWrite() error { return closeWrite(c.Conn) }

func (c patientConn) reset() {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = c.Close()
}
