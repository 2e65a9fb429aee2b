package ports

import (
	"context"
	"io"

	"aptriever/domain/digest"
)

// A Bucket holds what the daemons of a fleet share. Nothing in it is trusted. What it lacks is fs.ErrNotExist.
// Each call is one try with no timeout of its own: the caller decides when to give up, and cancels.
type Bucket interface {
	// Get opens a file, and gives its size.
	Get(ctx context.Context, d digest.Digest) (io.ReadCloser, int64, error)
	// Put stores a file, in place of any that is there. Its memory does not grow with the file.
	Put(ctx context.Context, d digest.Digest, file Blob) error
	// Mark notes a short text under a topic, which is a plain file name. To note it again renews it.
	Mark(ctx context.Context, topic, text string) error
	// Marks gives up to so many of a topic's texts.
	Marks(ctx context.Context, topic string, most int) ([]string, error)
}
