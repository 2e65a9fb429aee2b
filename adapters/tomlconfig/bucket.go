package tomlconfig

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,61}[A-Za-z0-9]$`)

// bucket reads s3://BUCKET/PREFIX?OPTIONS, or gives nil for an empty text.
func bucket(v value) (*url.URL, error) {
	s, err := text(v)
	if err != nil || s == "" {
		return nil, err
	}
	u, err := url.Parse(s)
	switch {
	case strings.Contains(s, "@"):
		return nil, v.errorf("may not hold credentials; they come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
			"AWS's files, or the machine's role")
	case err != nil || u.Scheme != "s3" || !bucketName.MatchString(u.Host) || u.Fragment != "":
		return nil, v.wrongType(`a URL like "s3://BUCKET/PREFIX" or "s3://BUCKET?endpoint=https://s3.example:9000"`)
	}
	if err := checkBucketOptions(v, u.RawQuery); err != nil {
		return nil, err
	}
	return tidy(u), nil
}

func checkBucketOptions(v value, query string) error {
	options, err := url.ParseQuery(query)
	if err != nil {
		return v.errorf("its options must read like ?endpoint=URL&region=NAME")
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch {
		case name != "endpoint" && name != "region":
			return v.errorf(`has the unknown option %s; there are only "endpoint" and "region"`, quote(name))
		case len(options[name]) > 1 || options.Get(name) == "":
			return v.errorf("must give %s one value", name)
		}
	}
	endpoint, ok := parseURL(options.Get("endpoint"))
	if options.Has("endpoint") && (!ok || tidy(endpoint).Path != "" || endpoint.RawQuery != "") {
		return v.errorf(`its endpoint must be a server's URL with no path, like "https://s3.example:9000"`)
	}
	return nil
}
