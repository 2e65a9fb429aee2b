package progress

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// mostBars is how many files fit on a small terminal.
const mostBars = 8

// Bars show a total, and under it the first few of the files that are coming. They leave nothing on the screen.
type Bars struct {
	total *Bar // nil: nothing is shown
	shown atomic.Int32
	bytes atomic.Int64
	done  chan struct{}
}

// NewBars shows bars on standard error, if that is a terminal and they are wanted.
func NewBars(wanted bool) *Bars {
	b := &Bars{done: make(chan struct{})}
	if wanted && onTerminal() {
		b.total = New(label("Total"), true)
		go b.pace()
	}
	return b
}

func label(name string) string { return fmt.Sprintf("%-24.24s", name) }

// pace hands the bytes to the total now and then, as each update is a message to its goroutine.
func (b *Bars) pace() {
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-tick:
			b.total.Add(b.bytes.Swap(0))
		case <-b.done:
			return
		}
	}
}

// Expect sets the total, and starts it from nothing.
func (b *Bars) Expect(bytes int64) {
	if b.total != nil {
		b.bytes.Store(0)
		b.total.bar.SetCurrent(0)
		b.total.Expect(bytes)
	}
}

// File starts a file, whose size may be negative for unknown. It gets a bar once its bytes flow, if there is room.
// Its bytes are added by one goroutine at a time.
func (b *Bars) File(name string, size int64) (add func(bytes int), end func()) {
	if b.total == nil {
		return func(int) {}, func() {}
	}
	var have atomic.Int64
	var bar atomic.Pointer[mpb.Bar]
	add = func(bytes int) {
		b.bytes.Add(int64(bytes))
		if had := have.Add(int64(bytes)); bar.Load() != nil {
			bar.Load().SetCurrent(had)
		} else if bytes > 0 && had != size && b.takeRoom() {
			bar.Store(b.total.screen.AddBar(0, mpb.PrependDecorators(decor.Name(label(name))), mpb.AppendDecorators(counters())))
			bar.Load().SetTotal(size, false)
			bar.Load().SetCurrent(had)
		}
	}
	return add, func() {
		if shown := bar.Load(); shown != nil {
			shown.Abort(true)
			b.shown.Add(-1)
		}
	}
}

func (b *Bars) takeRoom() bool {
	shown := b.shown.Load()
	return shown < mostBars && b.shown.CompareAndSwap(shown, shown+1)
}

// Close takes the bars away.
func (b *Bars) Close() {
	if close(b.done); b.total != nil {
		b.total.Close()
	}
}
