package s3bucket

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/singleflight"
)

// searchTimeout bounds a search for credentials, which serves many calls and so ends with none of them.
const searchTimeout = 10 * time.Second

// keys finds the credentials, and hands the library the latest. The library's own chain searches
// under a lock, at which calls would wait beyond their cancellation, and hides why it found none.
type keys struct {
	sources []*credentials.Credentials // each remembers its answer until that is about to expire
	client  *http.Client
	open    context.Context
	close   context.CancelFunc
	search  singleflight.Group
	latest  atomic.Pointer[credentials.Value]
}

func newKeys(transport http.RoundTripper, region string) *keys {
	k := &keys{client: &http.Client{Transport: transport}}
	k.open, k.close = context.WithCancel(context.Background())
	k.sources = []*credentials.Credentials{credentials.NewEnvAWS(), credentials.NewFileAWSCredentials("", "")}
	if mayHaveRole() {
		k.sources = append(k.sources, credentials.New(&credentials.IAM{Region: region}))
	}
	return k
}

// mayHaveRole is false if only the instance's metadata could give a role, and is not to be asked.
func mayHaveRole() bool {
	return os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" ||
		os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "" ||
		os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "" ||
		!strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true")
}

// refresh comes before each call to the library.
func (k *keys) refresh(ctx context.Context) error {
	select {
	case result := <-k.search.DoChan("", func() (any, error) { return nil, k.find() }):
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *keys) find() error {
	ctx, cancel := context.WithTimeout(k.open, searchTimeout)
	defer cancel()
	reasons := []string{"AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are not both set"}
	for _, source := range k.sources {
		value, err := source.GetWithContext(&credentials.CredContext{Context: ctx, Client: k.client})
		if err != nil {
			reasons = append(reasons, err.Error())
		} else if value.AccessKeyID != "" && value.SecretAccessKey != "" {
			k.latest.Store(&value)
			return nil
		}
	}
	// As text: a missing file of credentials must not pass for a missing object.
	return errors.New("no credentials for the bucket: " + strings.Join(reasons, "; "))
}

// Retrieve, RetrieveWithCredContext and IsExpired make a credentials.Provider that is asked each time, and never waits.

func (k *keys) Retrieve() (credentials.Value, error) { return *k.latest.Load(), nil }

func (k *keys) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	return k.Retrieve()
}

func (k *keys) IsExpired() bool { return true }
