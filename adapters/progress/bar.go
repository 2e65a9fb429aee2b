// Package progress draws a bar for work that takes long.
package progress

import (
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// A Bar counts bytes. It leaves nothing on the screen once it is closed.
type Bar struct {
	screen *mpb.Progress
	bar    *mpb.Bar
}

// New shows a bar on standard error, if that is a terminal and the bar is wanted.
func New(title string, wanted bool) *Bar {
	out := io.Discard
	if wanted && onTerminal() {
		out = os.Stderr
	}
	screen := mpb.New(mpb.WithOutput(out), mpb.WithWidth(40))
	return &Bar{screen, screen.AddBar(0,
		mpb.PrependDecorators(decor.Name(title)),
		mpb.AppendDecorators(counters(), decor.Name(", "), decor.AverageETA(decor.ET_STYLE_GO), decor.Name(" left")),
	)}
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

func counters() decor.Decorator { return decor.Counters(decor.SizeB1000(0), "% .1f of % .1f") }

// Expect sets the total.
func (b *Bar) Expect(total int64) { b.bar.SetTotal(total, false) }

// Add counts what has been done.
func (b *Bar) Add(done int64) { b.bar.IncrInt64(done) }

// Close takes the bar away.
func (b *Bar) Close() {
	b.bar.Abort(true)
	b.screen.Wait()
}
