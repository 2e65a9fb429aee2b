package fetch

import (
	"context"
	"errors"
	"hash"
	"io"
	"net/http"

	"aptriever/domain/digest"
	"aptriever/domain/pool"
)

// A Relay is a file that passes through from one mirror and is not stored.
type Relay struct {
	Canvass
	Path    string         // escaped, perhaps with a query
	Listing digest.Listing // if its digest is known; the size may be 0 for unknown
	Changes bool           // as in schedule.Wanted
}

// Relay opens a file at the first endpoint that has it.
func (e *Engine) Relay(ctx context.Context, relay Relay) (file File, failure pool.Failure) {
	want := relay.Listing
	failure = e.Each(ctx, relay.Canvass, func(endpoint *pool.Endpoint) pool.Failure {
		r, failure := e.Ask(ctx, Errand{Source: relay.Source, Endpoint: endpoint, Path: relay.Path})
		if failure.Failed() {
			return failure
		}
		if r.Status != http.StatusOK || want.Size > 0 && r.Length >= 0 && r.Length != want.Size {
			_ = r.Body.Close()
			return errDigest
		}
		body := &relayBody{ReadCloser: r.Body, left: r.Length, digest: want.Digest}
		if !want.Digest.IsZero() {
			body.hash = want.Digest.Algorithm().New()
			body.convict = func() { e.convict(relay, endpoint) }
		}
		file = File{Meta: metaOf(r), Body: body, Growing: true}
		return pool.Failure{}
	})
	return file, failure
}

// convict benches a mirror whose relayed file was wrong, so that the client's retry goes to another.
func (e *Engine) convict(relay Relay, liar *pool.Endpoint) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !relay.Set.Sole() && !relay.Changes {
		e.board.Convict(e.Clock.Now(), liar.Destination, errDigest)
	}
}

// A relayBody gives an error in place of its last bytes if the digest is wrong.
type relayBody struct {
	io.ReadCloser
	left    int64 // negative: unknown, so the end of the body is the last thing that the client gets
	digest  digest.Digest
	hash    hash.Hash // nil: there is nothing to check
	convict func()
}

func (b *relayBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.hash == nil {
		return n, err
	}
	b.hash.Write(p[:n])
	b.left -= int64(n)
	if (b.left == 0 || errors.Is(err, io.EOF)) && b.digest.Algorithm().FromBytes(b.hash.Sum(nil)) != b.digest {
		b.convict()
		return 0, errDigest
	}
	return n, err
}

func (*relayBody) Seek(offset int64, whence int) (int64, error) { return onlyStart(offset, whence) }
