package fetch

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/background"
	"aptriever/domain/pool"
	"aptriever/domain/schedule"
	"aptriever/domain/span"
	"aptriever/ports"
)

// A fillKey says when two requests share a fill: a listed file has a Key, an unlisted one a path.
type fillKey struct {
	set  *pool.Set
	key  ports.Key
	size int64
	path string
}

// Meta is what a client is told about a file.
type Meta struct {
	Size     int64     `json:"size"` // -1: unknown
	Modified time.Time `json:"modified,omitzero"`
	ETag     string    `json:"etag,omitempty"`
	Type     string    `json:"type,omitempty"`
}

// A Fill downloads one file once, however many clients follow it. Whoever is given one must Release it.
type Fill struct {
	engine *Engine
	id     schedule.FileID
	done   chan struct{}
	// trusted is how many of its first bytes come from mirrors that have proved themselves.
	trusted atomic.Int64

	mu        sync.Mutex
	meta      Meta
	draft     ports.Draft
	have      span.Set
	cursors   []*cursor
	changed   background.Signal
	users     int
	abandon   func() // stops an unlisted file's download
	abandoned bool
	troubled  bool // bytes have been discarded
	complete  bool // it has ended, so late bytes are not written

	// These are set before done is closed.
	failure pool.Failure
	stored  ports.Key // zero: the file is only in the draft
}

// A cursor is a place up to which somebody has read a fill.
type cursor struct {
	at      int64
	spoiled bool // some of what it has read was discarded
}

func (e *Engine) newFill(meta Meta) *Fill {
	return &Fill{engine: e, id: schedule.FileID(e.serial.Add(1)), done: make(chan struct{}), meta: meta, users: 1}
}

// Done is closed when the fill has ended, however.
func (f *Fill) Done() <-chan struct{} { return f.done }

func (f *Fill) retain() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users++
}

// join is retain, unless the fill has been abandoned.
func (f *Fill) join() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.abandoned {
		f.users++
	}
	return !f.abandoned
}

// Release says that the caller will not open f again.
func (f *Fill) Release() {
	f.mu.Lock()
	f.users--
	last := f.users == 0 && f.draft != nil
	// A download outlives its clients only if it is under way, and has an end.
	if f.users == 1 && f.abandon != nil && (len(f.have) == 0 || f.meta.Size < 0) {
		f.abandoned = true
		f.abandon()
	}
	f.mu.Unlock()
	if last {
		_ = f.draft.Close() // a draft that stays behind is removed at a later start
	}
}

// write puts bytes into the draft, unless another transfer was first. It gives those that it wrote.
func (f *Fill) write(p []byte, at int64) (span.Set, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.complete {
		return nil, nil
	}
	missing := f.have.Missing(span.Span{From: at, To: at + int64(len(p))})
	for i, s := range missing {
		if _, err := f.draft.WriteAt(p[s.From-at:s.To-at], s.From); err != nil {
			return missing[:i], err
		}
		f.have.Add(s)
	}
	if f.have.Prefix() > at {
		f.changed.Raise()
	}
	return missing, nil
}

// doubt says that the bytes from an offset on are not to be trusted. The engine's lock orders the calls.
func (f *Fill) doubt(from int64) { f.trusted.Store(min(from, f.trusted.Load())) }

func (f *Fill) discard(spans span.Set) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.troubled = true
	for _, s := range spans {
		f.have.Remove(s)
	}
	for _, c := range f.cursors {
		c.spoiled = c.spoiled || c.at > spans[0].From
	}
	f.changed.Raise()
}

func (f *Fill) end(failure pool.Failure) {
	f.mu.Lock()
	f.failure, f.complete = failure, true
	close(f.done)
	f.changed.Raise()
	f.mu.Unlock()
}

func (f *Fill) newCursor() *cursor {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cursors = append(f.cursors, &cursor{})
	return f.cursors[len(f.cursors)-1]
}

func (f *Fill) dropCursor(c *cursor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cursors = slices.DeleteFunc(f.cursors, func(other *cursor) bool { return other == c })
}

// progress gives the bytes that are had, and the size.
func (f *Fill) progress() (have, size int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.have.Len(), f.meta.Size
}

// bufferSize takes all that a busy socket holds in one read.
const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

func borrowBuffer() *[bufferSize]byte {
	buffer, _ := buffers.Get().(*[bufferSize]byte)
	return buffer
}

// copySpan sends bytes of the draft to w.
func (f *Fill) copySpan(w io.Writer, s span.Span) error {
	buffer := borrowBuffer()
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(w, io.NewSectionReader(f.draft, s.From, s.Len()), buffer[:])
	return err
}
