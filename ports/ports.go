// Package ports says what the application needs from the world outside, and what it offers to it.
package ports

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"time"

	"aptriever/domain/address"
	"aptriever/domain/event"
)

// A Clock tells the time and wakes the application.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f in its own goroutine after d, unless stop is called first.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// ErrNoSuchHost is a Resolver's answer that a name does not exist, as opposed to no answer.
var ErrNoSuchHost = errors.New("no such host")

// A Resolver looks up host names.
type Resolver interface {
	// Lookup gives a host's addresses, with no IPv4-mapped forms. A literal address is its own answer.
	Lookup(ctx context.Context, host string) ([]netip.Addr, error)
	// Canonical gives the end of a host's chain of aliases, in lower case with no trailing dot.
	Canonical(ctx context.Context, host string) (string, error)
}

// A Network describes this machine's interfaces.
type Network interface {
	// Site is cheap to call, and at most a few seconds old.
	Site() address.Site
}

// Events keeps the wide events.
type Events interface {
	// Record takes e over. It never waits for the disk, and a failure costs only events.
	Record(e event.Event)
}

// A Keyring's verdicts. Any other error means that the verifier itself is broken.
var (
	ErrBadSignature = errors.New("bad signature")
	ErrUnknownKey   = errors.New("signed by no key in the keyring")
)

// A Keyring judges signatures as apt does: one good, none bad, and nothing outside the signed block.
type Keyring interface {
	// Clearsigned checks an InRelease file and gives the text that was signed.
	Clearsigned(file []byte) (text []byte, err error)
	// Detached checks a Release file against its Release.gpg, armoured or not.
	Detached(text, signature []byte) error
}

// Decompress reads a file that is compressed as its name's ending says: "", ".xz", ".gz", ".bz2", ".zst" or ".lzma".
type Decompress func(ending string, r io.Reader) (io.ReadCloser, error)
