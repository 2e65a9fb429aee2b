package fleet

import (
	"context"

	"aptriever/domain/share"
	"aptriever/ports"
)

const (
	uploaders = 8
	// mostUploads may wait. Further files are not shared, until another node fetches them.
	mostUploads = 10_000
)

// Offer has a file of the store put into the bucket. It does not wait.
func (f *Fleet) Offer(key ports.Key) {
	if !f.Shares(key) {
		return
	}
	select {
	case f.uploads <- key:
	default:
	}
}

// Mark notes a text under a topic, for all nodes. It does not wait.
func (f *Fleet) Mark(topic, text string) {
	f.group.Go(func(ctx context.Context) {
		f.write(ctx, 0, func(ctx context.Context) error { return f.bucket.Mark(ctx, topic, text) })
	})
}

func (f *Fleet) upload(ctx context.Context) {
	for {
		select {
		case key := <-f.uploads:
			if blob, err := f.store.Inspect(key); err == nil {
				f.write(ctx, blob.Size, func(ctx context.Context) error { return f.bucket.Put(ctx, key.Digest, blob) })
				_ = blob.Close()
			}
		case <-ctx.Done():
			return
		}
	}
}

// write leaves the bucket's health alone, as one that this node may only read is still of use.
func (f *Fleet) write(ctx context.Context, size int64, call func(context.Context) error) {
	limited, cancel := context.WithTimeout(ctx, share.UploadTime(size))
	defer cancel()
	if err := call(limited); ctx.Err() == nil {
		f.writing.Report(err)
	}
}
