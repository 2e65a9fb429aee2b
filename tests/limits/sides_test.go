package limits_test

import (
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// A limit is a number up to which something works, and past which it is refused in words that say so.
type limit struct {
	name     string
	at, past int
	words    string
	config   rig.Config
	// prepare gives an attempt of some size, whose error is the refusal.
	prepare func(s *site, size int) (attempt func() error)
}

func tryBothSides(b *testing.B, limits ...limit) {
	for _, l := range limits {
		b.Run(l.name+"/at", func(b *testing.B) { must(b, l.try(b, l.at)) })
		b.Run(l.name+"/past", func(b *testing.B) {
			if err := l.try(b, l.past); err == nil || !strings.Contains(err.Error(), l.words) {
				b.Errorf("got %v, want a refusal with %q", err, l.words)
			}
		})
	}
}

func (l limit) try(b *testing.B, size int) (refusal error) {
	s := newSite(b, l.config)
	attempt := l.prepare(s, size)
	s.measure(b, func() { refusal = attempt() })
	return refusal
}

// padded fills a text up to a size.
func padded(before string, size int, after string) string {
	return before + strings.Repeat("x", size-len(before)-len(after)) + after
}
