package pool_test

import (
	"net/url"
	"testing"

	"aptriever/domain/pool"
)

func TestOnlyADistributionsOwnPlainURLIsInItsPool(t *testing.T) {
	for text, want := range map[string]string{
		"http://ftp.de.debian.org/debian/pool/a.deb":  "debian pool/a.deb",
		"http://ports.ubuntu.com/ubuntu-ports/":       "ubuntu-ports ",
		"https://ftp.debian.org/debian":               " ",
		"http://me:secret@ftp.debian.org/debian":      " ",
		"http://archive.debian.org/debian":            " ",
		"http://ftp.debian.org.example/debian":        " ",
		"http://ftp.debian.org/debian-cd/current.iso": " ",
	} {
		u, _ := url.Parse(text)
		if _, name, rest, ok := pool.Within(u); name+" "+string(rest) != want || ok != (name != "") {
			t.Errorf("%s is %q in %q", text, rest, name)
		}
	}
}
