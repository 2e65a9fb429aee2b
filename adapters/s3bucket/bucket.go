// Package s3bucket keeps what a fleet shares in an S3-compatible bucket.
package s3bucket

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"aptriever/domain/config"
	"aptriever/domain/digest"
)

const (
	connections = 32
	// A connection that is being made outlives a cancelled call, and counts among the connections meanwhile.
	connectTimeout = 10 * time.Second
	idleTimeout    = time.Minute
)

// The library sleeps after a failed try even if it is the last, and has no other setting for that.
func init() { minio.DefaultRetryUnit = 0 }

// A Bucket implements ports.Bucket.
type Bucket struct {
	name, root string
	client     *minio.Core
	transport  *http.Transport
	keys       *keys
	partSize   int64
}

// Open prepares to use a bucket. It contacts nobody.
func Open(named *config.Bucket, userAgent string) (*Bucket, error) {
	at, err := locate(named)
	if err != nil {
		return nil, err
	}
	transport := newTransport()
	keys := newKeys(transport, at.region)
	client, err := minio.NewCore(at.endpoint.Host, &minio.Options{
		Secure: at.endpoint.Scheme == "https", Region: at.region,
		Creds: credentials.New(keys), Transport: transport, MaxRetries: 1,
	})
	if err != nil {
		keys.close()
		return nil, fmt.Errorf("the bucket's endpoint: %w", err)
	}
	product, version, _ := strings.Cut(userAgent, "/")
	client.SetAppInfo(product, version)
	return &Bucket{
		name: at.bucket, root: path.Join(at.prefix, "v1"),
		client: client, transport: transport, keys: keys, partSize: partSize,
	}, nil
}

// newTransport uses no proxy: the environment's may well be this daemon.
func newTransport() *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxConnsPerHost:     connections,
		MaxIdleConnsPerHost: connections,
		IdleConnTimeout:     idleTimeout,
		DisableCompression:  true,
	}
}

// Close lets go of the connections. It is for when the calls have ended.
func (b *Bucket) Close() {
	b.keys.close()
	b.transport.CloseIdleConnections()
}

// Get opens a file, and gives its size: -1 if the server does not say.
func (b *Bucket) Get(ctx context.Context, d digest.Digest) (io.ReadCloser, int64, error) {
	if err := b.keys.refresh(ctx); err != nil {
		return nil, 0, err
	}
	body, object, _, err := b.client.GetObject(ctx, b.name, b.fileName(d), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	return body, object.Size, err
}

func (b *Bucket) fileName(d digest.Digest) string { return path.Join(b.root, "blobs", d.String()) }
