package route

import (
	"errors"
	"net/url"
	"strings"

	"aptriever/domain/digest"
)

// A Path names a file under a root, in its one spelling: no empty or dot segments, no leading
// slash, and escaped as apt escapes. Every server that works with apt accepts that spelling.
type Path string

// ErrEscapes is the error for a path that climbs out of its root.
var ErrEscapes = errors.New("the path leads out of its root")

// Clean gives the Path of a URL's path, as it was sent.
func Clean(escaped string) (Path, error) {
	if isClean(strings.TrimPrefix(escaped, "/")) {
		return Path(strings.TrimPrefix(escaped, "/")), nil
	}
	return join(escaped, func(segment string) (string, error) {
		name, err := url.PathUnescape(segment)
		switch {
		case err != nil:
			return "", errors.New("the path has a % that is not an escape")
		case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f }):
			return "", errors.New("the path has a control character")
		case name != ".." && strings.Contains("/"+strings.ReplaceAll(name, `\`, "/")+"/", "/../"):
			return "", ErrEscapes // a server may decode an escaped slash before it resolves the dots
		}
		return name, nil
	})
}

// FromName gives the Path of a file that a release or an index names.
func FromName(name string) (Path, error) {
	if isClean(name) {
		return Path(name), nil
	}
	return join(name, func(segment string) (string, error) { return segment, nil })
}

func join(path string, decode func(string) (string, error)) (Path, error) {
	var segments []string
	for segment := range strings.SplitSeq(path, "/") {
		switch name, err := decode(segment); {
		case err != nil:
			return "", err
		case name == ".." && len(segments) == 0:
			return "", ErrEscapes
		case name == "..":
			segments = segments[:len(segments)-1]
		case name != "" && name != ".":
			segments = append(segments, escape(name))
		}
	}
	return Path(strings.Join(segments, "/")), nil
}

// isClean spares nearly every path the work of join.
func isClean(path string) bool {
	previous := byte('/')
	for _, c := range []byte(path) {
		if previous == '/' && (c == '/' || c == '.') || c != '/' && !isPlain(c) {
			return false
		}
		previous = c
	}
	return previous != '/'
}

// isPlain leaves out + and ~, which apt escapes: S3 reads a bare + as a space.
func isPlain(c byte) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || 'A' <= c && c <= 'Z' || strings.IndexByte("-._:@,=;!$&'()*", c) >= 0
}

func escape(name string) string {
	const hex = "0123456789abcdef"
	escaped := make([]byte, 0, len(name)+8)
	for _, c := range []byte(name) {
		if isPlain(c) {
			escaped = append(escaped, c)
		} else {
			escaped = append(escaped, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(escaped)
}

// Dir is the folder of p; "" is the root.
func (p Path) Dir() Path { return p[:max(0, strings.LastIndexByte(string(p), '/'))] }

// Base is the last segment of p.
func (p Path) Base() string { return string(p[strings.LastIndexByte(string(p), '/')+1:]) }

// Join gives the path of rest under the folder p.
func (p Path) Join(rest Path) Path {
	if p == "" || rest == "" {
		return p + rest
	}
	return p + "/" + rest
}

// Under gives p relative to a folder, if it lies in it.
func (p Path) Under(dir Path) (Path, bool) {
	switch {
	case dir == "":
		return p, true
	case p == dir:
		return "", true
	case len(p) > len(dir) && p[len(dir)] == '/' && p[:len(dir)] == dir:
		return p[len(dir)+1:], true
	}
	return "", false
}

// Before gives the part of p before its last folder of a name.
func (p Path) Before(folder string) (Path, bool) {
	i := strings.LastIndex("/"+string(p), "/"+folder+"/")
	return p[:max(0, i-1)], i >= 0
}

// ByHash gives the digest that a by-hash name stands for.
func (p Path) ByHash() (digest.Digest, bool) {
	if p.Dir().Dir().Base() != "by-hash" {
		return digest.Digest{}, false
	}
	algorithm, ok := digest.AlgorithmNamed(p.Dir().Base())
	if !ok {
		return digest.Digest{}, false
	}
	d, err := algorithm.Parse(p.Base())
	return d, err == nil
}

// Shown is as much of a stranger's path as may be recorded: some vendors put a token before the archive's root.
func (p Path) Shown() Path {
	for _, folder := range []string{"dists", "pool"} {
		if root, ok := p.Before(folder); ok {
			rest, _ := p.Under(root)
			return rest
		}
	}
	return Path(p.Base())
}
