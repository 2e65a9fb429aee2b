package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Bucket says where a fleet shares its files.
type Bucket struct {
	Name, Prefix string
	Endpoint     *url.URL // nil: the environment's, or Amazon's
	Region       string   // "": the same
}

var bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,61}[A-Za-z0-9]$`)

// ParseBucket reads s3://BUCKET[/PREFIX][?endpoint=URL&region=NAME]. No error shows a secret.
func ParseBucket(text string) (*Bucket, error) {
	u, err := url.Parse(text)
	switch {
	case strings.Contains(text, "@"):
		return nil, errors.New("may not hold credentials; they come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS's files, or the machine's role")
	case err != nil || u.Scheme != "s3" || !bucketName.MatchString(u.Host) || u.Fragment != "":
		return nil, errors.New(`must be a URL like "s3://BUCKET/PREFIX" or "s3://BUCKET?endpoint=https://s3.example:9000"`)
	}
	options, err := bucketOptions(u.RawQuery)
	b := &Bucket{Name: u.Host, Prefix: path.Clean("/" + u.Path)[1:], Region: options.Get("region")}
	if err == nil && options.Has("endpoint") {
		b.Endpoint, err = ParseEndpoint(options.Get("endpoint"))
	}
	return b, err
}

func bucketOptions(query string) (url.Values, error) {
	options, err := url.ParseQuery(query)
	if err != nil {
		return nil, errors.New("its options must read like ?endpoint=URL&region=NAME")
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch {
		case name != "endpoint" && name != "region":
			return nil, fmt.Errorf(`has the unknown option %q; there are only "endpoint" and "region"`, name)
		case len(options[name]) > 1 || options.Get(name) == "":
			return nil, fmt.Errorf("must give %s one value", name)
		}
	}
	return options, nil
}

// ParseEndpoint reads the URL of a bucket's server. It does not quote a bad one, which may hold a password.
func ParseEndpoint(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || !strings.EqualFold(strings.TrimSuffix(text, "/"), u.Scheme+"://"+u.Host) {
		return nil, errors.New(`its endpoint must be a server's URL with no path, like "https://s3.example:9000"`)
	}
	return u, nil
}
