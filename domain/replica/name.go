package replica

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"aptriever/domain/route"
)

// StateFolder holds aptriever's own files, at the top of a replica.
const StateFolder = ".aptriever"

// Limits of a name. The lengths are those of Linux, less room for the replica's own path.
const (
	MaxDepth   = 64
	maxSegment = 255
	maxName    = 3072
)

// A Name is a file's path in a replica, as the disk spells it: slashes between parts, none of which is empty or dots.
type Name string

// Why names are refused.
var (
	ErrEscapes = errors.New("the name leads out of the folder")
	ErrOwnName = errors.New("the name is that of aptriever's own state")
	errControl = errors.New("the name has a control character")
	errEmpty   = errors.New("the name is empty")
	errLong    = errors.New("the name is longer or deeper than the limit of 255 bytes a part, 3,072 in all and 64 parts")
)

// ParseName tidies a relative path from upstream, or says why it is not safe.
func ParseName(text string) (Name, error) {
	parts := slices.DeleteFunc(strings.Split(text, "/"), func(part string) bool { return part == "" || part == "." })
	switch {
	case strings.HasPrefix(text, "/"), strings.Contains("/"+strings.ReplaceAll(text, `\`, "/")+"/", "/../"):
		return "", ErrEscapes
	case len(parts) == 0:
		return "", errEmpty
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7f }):
		return "", errControl
	case slices.ContainsFunc(parts, IsState):
		return "", ErrOwnName
	case len(text) > maxName, len(parts) > MaxDepth, slices.ContainsFunc(parts, func(part string) bool { return len(part) > maxSegment }):
		return "", errLong
	}
	return Name(strings.Join(parts, "/")), nil
}

// IsState reports whether one part of a name is that of the state, on any file system.
func IsState(part string) bool { return strings.EqualFold(part, StateFolder) }

// NameOf gives the name for a path upstream.
func NameOf(p route.Path) (Name, error) {
	if strings.Contains(string(p), "%2f") {
		return "", errors.New("the name has a slash within one of its parts")
	}
	text, _ := url.PathUnescape(string(p)) // a Path is well escaped
	return ParseName(text)
}

// Path gives n as it is asked for upstream.
func (n Name) Path() route.Path {
	p, _ := route.FromName(string(n)) // a Name cannot escape
	return p
}

// Dir is the folder of n; "" is the top.
func (n Name) Dir() Name { return Name(route.Path(n).Dir()) }

// Base is the last part of n.
func (n Name) Base() string { return route.Path(n).Base() }

// Join gives the name of rest in the folder n.
func (n Name) Join(rest Name) Name { return Name(route.Path(n).Join(route.Path(rest))) }

// Under gives n relative to a folder, if it lies in it.
func (n Name) Under(folder Name) (Name, bool) {
	rest, ok := route.Path(n).Under(route.Path(folder))
	return Name(rest), ok
}

// Depth counts the parts of n.
func (n Name) Depth() int {
	if n == "" {
		return 0
	}
	return strings.Count(string(n), "/") + 1
}
