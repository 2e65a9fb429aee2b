package s3bucket

import (
	"cmp"
	"fmt"
	"net/url"
	"os"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"aptriever/domain/config"
)

const (
	amazon = "https://s3.amazonaws.com" // The library turns it into the region's own host.
	// With no region at all, the library would ask the server for it before a call.
	defaultRegion = "us-east-1"
)

// A location is a bucket, with what its URL leaves out filled in from the environment.
type location struct {
	bucket, prefix, region string
	endpoint               *url.URL
}

func locate(b *config.Bucket) (at location, err error) {
	if at = (location{bucket: b.Name, prefix: b.Prefix, endpoint: b.Endpoint}); at.endpoint == nil {
		at.endpoint, err = config.ParseEndpoint(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), amazon))
	}
	if err != nil {
		return at, fmt.Errorf("AWS_ENDPOINT_URL: %w", err)
	}
	at.region = cmp.Or(b.Region, s3utils.GetRegionFromURL(*at.endpoint), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), defaultRegion)
	return at, nil
}
