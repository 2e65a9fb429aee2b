package world

import (
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"strings"

	"aptriever/tests/benchmark/scenario"
)

const (
	stallAfter   = 32 << 10
	cutAfter     = 100 << 10
	corruptEvery = 64 << 10
)

func isDeb(name string) bool { return strings.HasSuffix(name, ".deb") }

// intercept applies the faults that need no file, and reports whether it answered the request.
func intercept(fault scenario.Fault, w http.ResponseWriter, r *http.Request, name string, nth int) bool {
	switch {
	case fault == scenario.Portal:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html><body><form method=post>Log in to go on: <input name=password></form></body></html>\n")
		return true
	case fault == scenario.Busy && nth%2 == 0:
		http.Error(w, "busy", http.StatusServiceUnavailable)
		return true
	case fault == scenario.Gaps && isDeb(name) && crc32.ChecksumIEEE([]byte(name))%3 == 0:
		http.NotFound(w, r)
		return true
	case fault == scenario.Foreign && strings.Contains(name, "amd64"):
		http.NotFound(w, r)
		return true
	case fault == scenario.Lure:
		http.Redirect(w, r, "http://"+literalBait+name, http.StatusFound)
		return true
	case fault == scenario.Signing && r.URL.RawQuery == "":
		http.Redirect(w, r, "http://"+r.Host+r.URL.EscapedPath()+"?signature="+strconv.Itoa(nth), http.StatusFound)
		return true
	case fault == scenario.NoRanges:
		r.Header.Del("Range")
	case fault == scenario.OneShot:
		w.Header().Set("Connection", "close")
	}
	return false
}

// faultyBody leaves the release file alone, so that a corrupt mirror looks fresh.
// Any other mirror gets the file itself, which net/http sends without a copy.
func faultyBody(fault scenario.Fault, f *os.File, info fs.FileInfo) io.ReadSeeker {
	if fault != scenario.Corrupt || info.Name() == "InRelease" {
		return f
	}
	return io.NewSectionReader(corrupting{f, min(info.Size()/2, 1000)}, 0, info.Size())
}

// corrupting flips a bit at offset first, and every corruptEvery bytes from there.
type corrupting struct {
	file  io.ReaderAt
	first int64
}

func (c corrupting) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(p, offset)
	for at := c.first + offset/corruptEvery*corruptEvery; at < offset+int64(n); at += corruptEvery {
		if at >= offset {
			p[at-offset] ^= 1
		}
	}
	return n, err
}

func faultyWriter(fault scenario.Fault, w http.ResponseWriter, r *http.Request, name string) http.ResponseWriter {
	switch {
	case fault == scenario.Stall && isDeb(name):
		return &breaking{ResponseWriter: w, left: stallAfter, hold: r.Context().Done()}
	case fault == scenario.Cut && isDeb(name):
		return &breaking{ResponseWriter: w, left: cutAfter}
	}
	return w
}

// breaking lets some bytes through, waits for hold if there is one, and drops the connection.
type breaking struct {
	http.ResponseWriter
	left int
	hold <-chan struct{}
}

func (b *breaking) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left >= 0 {
		return b.ResponseWriter.Write(p)
	}
	_ = http.NewResponseController(b.ResponseWriter).Flush() // the connection is lost either way
	if b.hold != nil {
		<-b.hold
	}
	panic(http.ErrAbortHandler)
}
