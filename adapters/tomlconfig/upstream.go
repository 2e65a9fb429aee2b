package tomlconfig

import (
	"net/url"
	"path"
	"regexp"

	"aptriever/domain/config"
	"aptriever/domain/replica"
)

var (
	manifestURL = regexp.MustCompile(`(?i)[^/]/[^/]+\.json/*$`)
	// browserEnding is what a listing's URL gains in a browser: its page, and the order that Apache or Caddy shows it in.
	browserEnding = regexp.MustCompile(`(/index\.html?)?(\?((C|O|F|V|sort|order|layout)=\w+[;&]?)*)?#?$`)
)

// readUpstream reads the URLs of a replica whose kind is known.
func readUpstream(r *config.Replica, v value) (err error) {
	parse := mirror
	if r.Kind == replica.Tree {
		parse = listing
	}
	if r.Kind == replica.Feed {
		parse = func(item value) (*url.URL, error) { return feedFolder(item, &r.Feed) }
	}
	r.Mirrors, r.Logins, err = mirrors(v, parse)
	return err
}

func listing(v value) (*url.URL, error) {
	return mirrorAt(v, browserEnding.ReplaceAllString(spelling(v), ""))
}

// feedFolder splits a manifest's URL, and notes the manifest's name in the terms.
func feedFolder(v value, feed *replica.FeedTerms) (*url.URL, error) {
	u, err := mirror(v)
	if err != nil {
		return nil, err
	}
	name, err := replica.ParseName(path.Base(u.Path))
	switch {
	case err != nil:
		return nil, v.wrongType(`a manifest's URL like "https://feed.example/data/feed.json"`)
	case feed.Manifest != "" && name != feed.Manifest:
		return nil, v.errorf("the manifest must have one name on all mirrors, not both %q and %q", feed.Manifest, name)
	}
	feed.Manifest = name
	return tidy(u, ".."), nil
}
