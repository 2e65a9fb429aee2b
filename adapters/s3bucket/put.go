package s3bucket

import (
	"context"
	"io"

	"github.com/minio/minio-go/v7"

	"aptriever/domain/digest"
	"aptriever/ports"
)

// partSize is well under the 5 GiB that S3 takes in one request, and yet above nearly every
// file: an upload in one piece leaves nothing behind when it is cut off.
const partSize = 1 << 30

// Whoever reads a file checks its digest, so a signature over the payload would add only work.
var unsigned = minio.PutObjectOptions{DisableContentSha256: true}

// Put streams a file into the bucket, and leaves the file open and its offset alone.
func (b *Bucket) Put(ctx context.Context, d digest.Digest, file ports.Blob) error {
	if file.Size > b.partSize {
		return b.putInParts(ctx, b.fileName(d), file)
	}
	return b.put(ctx, b.fileName(d), io.NewSectionReader(file, 0, file.Size), file.Size)
}

func (b *Bucket) put(ctx context.Context, name string, content io.Reader, size int64) error {
	if err := b.keys.refresh(ctx); err != nil {
		return err
	}
	_, err := b.client.PutObject(ctx, b.name, name, content, size, "", "", unsigned)
	return err
}

// putInParts stands in for the library's own, which waits up to a minute for a hung server after it is cancelled.
func (b *Bucket) putInParts(ctx context.Context, name string, file ports.Blob) error {
	if err := b.keys.refresh(ctx); err != nil {
		return err
	}
	upload, err := b.client.NewMultipartUpload(ctx, b.name, name, unsigned)
	if err != nil {
		return err
	}
	parts, err := b.putParts(ctx, name, upload, file)
	if err == nil {
		_, err = b.client.CompleteMultipartUpload(ctx, b.name, name, upload, parts, unsigned)
	}
	if err != nil {
		_ = b.client.AbortMultipartUpload(ctx, b.name, name, upload) // Else the lifecycle rule clears it away.
	}
	return err
}

func (b *Bucket) putParts(ctx context.Context, name, upload string, file ports.Blob) (parts []minio.CompletePart, _ error) {
	for offset := int64(0); offset < file.Size; offset += b.partSize {
		number, size := len(parts)+1, min(b.partSize, file.Size-offset)
		part, err := b.client.PutObjectPart(ctx, b.name, name, upload, number,
			io.NewSectionReader(file, offset, size), size, minio.PutObjectPartOptions{DisableContentSha256: true})
		if err != nil {
			return nil, err
		}
		parts = append(parts, minio.CompletePart{PartNumber: number, ETag: part.ETag})
	}
	return parts, nil
}
