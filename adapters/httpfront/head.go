package httpfront

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

// ownFields describe this connection, whatever an answer's header says.
var ownFields = map[string]bool{
	"Connection": true, "Content-Length": true, "Date": true, "Keep-Alive": true, "Transfer-Encoding": true,
}

func (o *outbox) beginHead(t *turn, header http.Header) {
	o.borrow()
	if !t.committed {
		o.buffer.WriteString("HTTP/1.1 ")
		o.number(int64(t.status))
		o.buffer.WriteByte(' ')
		o.buffer.WriteString(http.StatusText(t.status))
		o.buffer.WriteString(t.cause)
		o.buffer.WriteString("\r\n")
	}
	o.field("Date", o.today())
	if t.last {
		o.field("Connection", "close")
	} else {
		o.field("Connection", "keep-alive") // apk does not assume it
	}
	if t.isProxied() {
		o.field("Via", "1.1 aptriever")
	}
	if len(header) > 0 {
		_ = header.WriteSubset(o.buffer, ownFields) // it takes line breaks out of values
	}
}

// endHead says how long the body is, with -1 for unknown, and reports whether it is to be sent.
func (o *outbox) endHead(t *turn, length int64) bool {
	bodiless := t.status == http.StatusNoContent || t.status == http.StatusNotModified
	switch {
	case bodiless:
	case length >= 0:
		o.buffer.WriteString("Content-Length: ")
		o.number(length)
		o.buffer.WriteString("\r\n")
	case !t.http10:
		o.field("Transfer-Encoding", "chunked")
	}
	o.buffer.WriteString("\r\n")
	return !bodiless && !t.isHead() && length != 0
}

func (o *outbox) field(name, value string) {
	o.buffer.WriteString(name)
	o.buffer.WriteString(": ")
	o.buffer.WriteString(value)
	o.buffer.WriteString("\r\n")
}

func (o *outbox) defaultField(header http.Header, name, value string) {
	if header[name] == nil {
		o.field(name, value)
	}
}

func (o *outbox) timeField(name string, t time.Time) {
	o.buffer.WriteString(name)
	o.buffer.WriteString(": ")
	o.buffer.Write(t.UTC().AppendFormat(o.buffer.AvailableBuffer(), http.TimeFormat))
	o.buffer.WriteString("\r\n")
}

func (o *outbox) number(n int64) {
	o.buffer.Write(strconv.AppendInt(o.buffer.AvailableBuffer(), n, 10))
}

func (o *outbox) today() string {
	if now := time.Now(); now.Unix() != o.dateSecond {
		o.date, o.dateSecond = now.UTC().Format(http.TimeFormat), now.Unix()
	}
	return o.date
}
