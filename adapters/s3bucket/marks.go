package s3bucket

import (
	"bytes"
	"context"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
)

// A mark is an empty object with its text in its name, so that a listing reads a thousand at once.
// Servers that keep objects as files clean up paths, allow 255 bytes between slashes, and cannot have
// a file and a folder of one name. So the text is in base64, cut up by slashes, and has a suffix.
const (
	markSuffix  = ".mark"
	markSegment = 255 - len(markSuffix)
	listingPage = 1000
)

// Mark notes a text of up to about 600 bytes under a topic.
func (b *Bucket) Mark(ctx context.Context, topic, text string) error {
	return b.put(ctx, b.topicFolder(topic)+markName(text), nil, 0)
}

// Marks gives up to so many of a topic's texts. It passes over objects that are not marks.
func (b *Bucket) Marks(ctx context.Context, topic string, most int) (texts []string, _ error) {
	if err := b.keys.refresh(ctx); err != nil || most <= 0 {
		return nil, err
	}
	folder := b.topicFolder(topic)
	options := minio.ListObjectsOptions{Prefix: folder, Recursive: true, MaxKeys: min(most, listingPage), FetchOwner: new(false)}
	for object := range b.client.ListObjectsIter(ctx, b.name, options) {
		if object.Err != nil {
			return nil, object.Err
		}
		if text, ok := markText(strings.TrimPrefix(object.Key, folder)); ok {
			texts = append(texts, text)
		}
		if len(texts) == most {
			return texts, nil
		}
	}
	return texts, ctx.Err() // A cancelled listing just ends.
}

func (b *Bucket) topicFolder(topic string) string { return path.Join(b.root, "marks", topic) + "/" }

func markName(text string) string {
	encoded := base64.RawURLEncoding.AppendEncode(nil, []byte(text))
	return string(bytes.Join(slices.Collect(slices.Chunk(encoded, markSegment)), []byte("/"))) + markSuffix
}

func markText(name string) (string, bool) {
	encoded, isMark := strings.CutSuffix(name, markSuffix)
	text, err := base64.RawURLEncoding.DecodeString(strings.ReplaceAll(encoded, "/", ""))
	return string(text), isMark && err == nil
}
