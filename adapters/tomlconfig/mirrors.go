package tomlconfig

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"aptriever/domain/address"
	"aptriever/domain/config"
)

var (
	defaultPorts = map[string]string{"http": ":80", "https": ":443"}
	anyScheme    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	httpScheme   = regexp.MustCompile(`(?i)^https?://`)
)

// mirrors moves the passwords out of a list's URLs, so that none shows wherever a mirror is named.
func mirrors(v value, parse func(value) (*url.URL, error)) (urls []*url.URL, logins []config.Login, err error) {
	for _, item := range v.items() {
		u, err := parse(item)
		if err != nil {
			return nil, nil, err
		}
		if u.User != nil {
			logins = append(logins, loginIn(u))
			u.User = nil
		}
		if slices.ContainsFunc(urls, func(earlier *url.URL) bool { return *earlier == *u }) {
			return nil, nil, item.errorf("%s is listed twice", quote(u.String()))
		}
		urls = append(urls, u)
	}
	return urls, logins, nil
}

// mirror gives one spelling for each mirror.
func mirror(v value) (*url.URL, error) { return mirrorAt(v, spelling(v)) }

func mirrorAt(v value, s string) (*url.URL, error) {
	u, ok := parseURL(s)
	switch {
	case anyScheme.MatchString(s) && !httpScheme.MatchString(s):
		return nil, v.errorf("%s must start with http:// or https://", quote(s))
	case (!ok || u.User == nil) && strings.Contains(s, "@") && strings.Count(s, ":") > 1:
		return nil, v.errorf("%s is not a valid URL; write the signs in a password as %%XX, or use auth_file", quote(s))
	case !ok || strings.Contains(s, " "):
		return nil, v.wrongType(`a URL like "http://ftp.debian.org/debian"`)
	case strings.ContainsAny(s, "?#"):
		return nil, v.errorf(`%s may not have a "?" or a "#"`, quote(s))
	case classOf(u) == address.Unusable:
		return nil, v.errorf("%s %s", u.Hostname(), neverDialled)
	}
	u.Host = strings.TrimSuffix(u.Host, defaultPorts[u.Scheme])
	return tidy(u), nil
}

// tidy joins more parts to a URL's path, cleans it, and leaves no slash at its end.
func tidy(u *url.URL, more ...string) *url.URL {
	u = u.JoinPath(more...)
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	return u
}
