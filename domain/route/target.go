// Package route reads what a client asked for: which archive or origin, and which file in it.
package route

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"aptriever/domain/event"
)

// An Origin is a server as a client names it.
type Origin struct {
	Scheme string
	Host   string // in lower case, with a port unless that is the scheme's own
}

var usualPorts = map[string]string{"http": "80", "https": "443"}

// OriginOf gives the origin of a URL.
func OriginOf(u *url.URL) Origin {
	scheme := strings.ToLower(u.Scheme)
	return Origin{scheme, strings.TrimSuffix(strings.ToLower(u.Host), ":"+usualPorts[scheme])}
}

// URL gives the origin's root.
func (o Origin) URL() *url.URL { return &url.URL{Scheme: o.Scheme, Host: o.Host} }

// Port gives the origin's port, or 0 if that is out of range.
func (o Origin) Port() uint16 {
	port, err := strconv.ParseUint(cmp.Or(o.URL().Port(), usualPorts[o.Scheme]), 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

func parseOrigin(scheme, host string) (Origin, error) {
	// apt escapes the colon before a port when the origin is embedded in a path.
	host = strings.NewReplacer("%3a", ":", "%3A", ":", "%5b", "[", "%5B", "[", "%5d", "]", "%5D", "]").Replace(host)
	u, err := url.Parse(scheme + "://" + host)
	switch {
	case strings.Contains(host, "@"):
		return Origin{}, errors.New("a user or password cannot stand before the origin's host: put it before aptriever's own, or in apt's auth.conf")
	case err != nil || u.Hostname() == "" || u.Host != host:
		return Origin{}, errors.New("what stands for the origin is not a host name")
	}
	return OriginOf(u), nil
}

// A Target is a request's target, in any of its spellings.
type Target struct {
	Origin Origin // zero: Path starts with an archive's name, or a host's
	Path   Path
	Query  string // with its question mark
	Folder bool   // the path ended in a slash
	// Followed is set if the client comes back from aptriever's own redirect, to what was found when it first asked.
	Followed event.Cache
	Again    bool // and is to be sent back once more
}

// suffix marks the target of a redirect. It has only characters that no client escapes.
const (
	suffix = ".aptriever-"
	again  = "-again"
)

// Redirect gives the location that sends a client to the same file again, in its own spelling.
// A client that is to be sent back twice is so at the second request, whatever twice says then.
func Redirect(target string, found event.Cache, twice bool) string {
	if t, _ := Parse(target); t.Again {
		return strings.TrimSuffix(target, again)
	} else if twice {
		return target + suffix + string(found) + again
	}
	return target + suffix + string(found)
}

// Parse reads a request's target.
func Parse(target string) (t Target, err error) {
	if i := strings.IndexByte(target, '?'); i >= 0 {
		target, t.Query = target[:i], target[i:]
	}
	for _, found := range []event.Cache{event.Miss, event.Tail} {
		last, twice := strings.CutSuffix(target, again)
		if rest, ok := strings.CutSuffix(last, suffix+string(found)); ok {
			target, t.Followed, t.Again = rest, found, twice
		}
	}
	t.Folder = strings.HasSuffix(target, "/")
	scheme, rest, named := cutScheme(strings.TrimLeft(target, "/"))
	if named && !strings.HasPrefix(target, "/") {
		rest = withoutLogin(rest)
	}
	if named {
		if t.Origin, target, err = cutOrigin(scheme, rest); err != nil {
			return t, err
		}
	} else if !strings.HasPrefix(target, "/") {
		return t, errors.New("the target is neither a path nor an http or https URL")
	}
	t.Path, err = Clean(target)
	return t, err
}

// withoutLogin drops the user and password that apt leaves in the URL for a proxy. It sends them as a header too.
func withoutLogin(rest string) string {
	host, _, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	return strings.TrimLeft(rest, "/")[strings.LastIndexByte(host, '@')+1:]
}

// cutScheme takes http: or https: off the front. Tools that tidy paths leave only one slash after it.
func cutScheme(target string) (scheme, rest string, ok bool) {
	first, rest, _ := strings.Cut(target, "/")
	if len(first) < len("http:") || first[0]|0x20 != 'h' {
		return "", target, false
	}
	switch first = strings.ToLower(first); {
	case first == "http:" || first == "http%3a":
		return "http", rest, true
	case first == "https:" || first == "https%3a", first == "https" && strings.HasPrefix(rest, "//"):
		return "https", rest, true
	}
	return "", target, false
}

func cutOrigin(scheme, rest string) (Origin, string, error) {
	host, path, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	if strings.EqualFold(host, "https") && scheme == "http" { // apt-cacher-ng's http://HTTPS///host/path
		return cutOrigin("https", path)
	}
	origin, err := parseOrigin(scheme, host)
	return origin, path, err
}

// AsHost reads the first segment of a path that names no archive as an http origin, if it can be one.
func (t Target) AsHost() (Target, bool) {
	host, rest, _ := strings.Cut(string(t.Path), "/")
	origin, err := parseOrigin("http", host)
	if err != nil || !strings.ContainsAny(host, ".:") && host != "localhost" || rest == "" && !t.Folder {
		return t, false
	}
	t.Origin, t.Path = origin, Path(rest)
	return t, true
}
