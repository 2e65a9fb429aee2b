package s3bucket

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	amazon = "https://s3.amazonaws.com" // The library turns it into the region's own host.
	// With no region at all, the library would ask the server for it before a call.
	defaultRegion = "us-east-1"
)

// A location is a bucket's URL, with what it leaves out filled in from the environment.
type location struct {
	bucket, prefix, region string
	endpoint               *url.URL
}

func locate(u *url.URL) (at location, err error) {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil || u.Scheme != "s3" || u.User != nil || u.Fragment != "" {
		return at, errors.New("a bucket is written s3://BUCKET[/PREFIX][?endpoint=URL&region=NAME], with no credentials")
	}
	for option := range query {
		if option != "endpoint" && option != "region" {
			return at, fmt.Errorf("a bucket's options are endpoint and region, not %q", option)
		}
	}
	at.bucket, at.prefix = u.Host, strings.Trim(u.Path, "/")
	if s3utils.CheckValidBucketName(at.bucket) != nil || strings.Contains(at.bucket, ":") {
		return at, fmt.Errorf("%q is not a bucket's name; a server goes in ?endpoint=URL", at.bucket)
	}
	if at.prefix != "" && !fs.ValidPath(at.prefix) {
		return at, fmt.Errorf("the bucket's prefix %q is not a plain path", at.prefix)
	}
	at.endpoint, err = parseEndpoint(cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), amazon))
	if err != nil {
		return at, err
	}
	at.region = cmp.Or(query.Get("region"), s3utils.GetRegionFromURL(*at.endpoint),
		os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), defaultRegion)
	return at, nil
}

// parseEndpoint does not quote a bad endpoint, which may hold a password.
func parseEndpoint(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || strings.TrimSuffix(text, "/") != u.Scheme+"://"+u.Host {
		return nil, errors.New("a bucket's endpoint is written http://HOST[:PORT] or https://HOST[:PORT]")
	}
	return u, nil
}
