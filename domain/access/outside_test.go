package access_test

import (
	"testing"

	"aptriever/domain/access"
)

func TestOnlyChangelogsAndMirrorListsAreForApt(t *testing.T) {
	for file, want := range map[string]bool{
		"hello (2.10-3) unstable; urgency=medium\n\n  * Upload.\n":                 true,
		"# near\r\nhttp://a.example/debian\tpriority:1\r\n\r\nhttps://b.example/d": true,
		"http://a.example/debian\nand a secret\n":                                  false,
		"<html>hello (1) x; urgency=low":                                           false,
		"# nothing\n":                                                              false,
	} {
		if got := access.ForApt([]byte(file)); got != want {
			t.Errorf("%q: got %t", file, got)
		}
	}
}
