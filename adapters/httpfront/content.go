package httpfront

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"aptriever/domain/span"
	"aptriever/ports"
)

const (
	octetStream = "application/octet-stream"
	// Up to here, copying a body behind its head costs less than a second write.
	smallBody = 32 << 10
)

// unverified dates a growing file. apt resumes with this in If-Range, which the finished file never matches.
var unverified = time.Unix(1, 0)

func (c *conn) sendContent(t *turn, header http.Header, content *ports.Content) error {
	part := span.Span{To: content.Size}
	if t.status = http.StatusOK; !t.committed {
		t.status, part = t.choose(content)
	}
	if t.status >= http.StatusMultipleChoices {
		header = header.Clone()
		header.Del("Content-Type") // it describes the file, which is not sent
	}
	c.out.beginHead(t, header)
	c.describe(content)
	switch t.status {
	case http.StatusPreconditionFailed:
		c.endWithText(t, header, "the file is not the one that was asked for")
		return nil
	case http.StatusRequestedRangeNotSatisfiable:
		c.out.field("Content-Range", fmt.Sprintf("bytes */%d", content.Size))
		c.endWithText(t, header, "the range starts past the end of the file")
		return nil
	case http.StatusPartialContent:
		c.out.field("Content-Range", fmt.Sprintf("bytes %d-%d/%d", part.From, part.To-1, content.Size))
	}
	// apt takes a type with no length to mean a body that ends with the connection, and closes that.
	if t.status != http.StatusNotModified {
		c.out.defaultField(header, "Content-Type", octetStream)
	}
	if !c.out.endHead(t, part.Len()) {
		return nil
	}
	return c.sendPart(t, content, part)
}

func (c *conn) describe(content *ports.Content) {
	c.out.field("Accept-Ranges", "bytes")
	if content.Growing {
		c.out.timeField("Last-Modified", unverified)
		return
	}
	if !content.Modified.IsZero() {
		c.out.timeField("Last-Modified", content.Modified)
	}
	if content.ETag != "" {
		c.out.field("ETag", oneLine.Replace(content.ETag))
	}
}

func (c *conn) sendPart(t *turn, content *ports.Content, part span.Span) error {
	small := !content.Growing && part.Len() <= smallBody
	if file, ok := content.Body.(io.ReaderAt); ok && small {
		return c.out.load(t, io.NewSectionReader(file, part.From, part.Len()), part.Len())
	}
	if file, ok := content.Body.(*os.File); ok && c.server.tls == nil {
		return c.sendFile(t, file, part)
	}
	if _, err := content.Body.Seek(part.From, io.SeekStart); err != nil {
		return err
	}
	if small {
		return c.out.load(t, content.Body, part.Len())
	}
	c.watch(promptTime)
	return c.out.relay(t, content.Body, part.Len())
}

func (c *conn) sendFile(t *turn, file *os.File, part span.Span) (err error) {
	c.watch(promptTime)
	if err = c.out.flush(); err == nil {
		t.sent, err = c.socket.sendFile(file, part)
	}
	return err
}
