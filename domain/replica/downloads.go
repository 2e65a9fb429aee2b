package replica

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aptriever/domain/digest"
)

// A Download is a file that the user has named by its URLs, which are mirrors of each other.
type Download struct {
	Name   Name
	URLs   []*url.URL
	Digest digest.Digest // may be none
	Size   int64         // -1: unknown
}

// WorthAPool reports whether a pool's many mirrors make up for the time that it takes to find them.
func WorthAPool(size int64) bool { return size >= 32<<20 }

// Splits reports whether a file with no digest comes in ranges, each under the same strong validator. It must be large
// enough for further connections to help, and the only one, as another's ranges could pass for its own in a pipeline.
func (d *Download) Splits(upstream Receipt, downloads int) bool {
	return upstream.Digest.IsZero() && upstream.Size >= 16<<20 && downloads == 1 && len(d.URLs) == 1 && upstream.Validator().Strong() != ""
}

var userInfo = regexp.MustCompile(`^(.*?//)?.*@`)

// ParseURL reads a URL as people copy it. No error shows a password.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strayPercent.ReplaceAllString(strings.Trim(strings.TrimSpace(text), `'"<>`), "%25$1"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		shown, _, _ := strings.Cut(userInfo.ReplaceAllString(text, "$1***@"), "?")
		return nil, fmt.Errorf("%.200q is not an http:// or https:// URL", shown)
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), ""
	return u, nil
}

// NewDownload names a download after its first URL, unless it is given a name.
func NewDownload(name string, urls []*url.URL, sum digest.Digest) (d Download, err error) {
	d = Download{URLs: urls, Digest: sum, Size: -1}
	if first := urls[0]; name == "" && (first.Path == "" || strings.HasSuffix(first.Path, "/")) {
		return d, fmt.Errorf("%s%s names a folder, not a file; `aptriever sync` copies folders", first.Host, first.EscapedPath())
	}
	if d.Name, err = ParseName(cmp.Or(name, path.Base(urls[0].Path))); err != nil {
		return d, fmt.Errorf("%.200q: %w", cmp.Or(name, path.Base(urls[0].Path)), err)
	}
	return d, nil
}

// ParseDownloads reads a list with one file a line: its URLs, and perhaps its digest. The lines of apt's --print-uris,
// which also have a name and a size, are understood.
func ParseDownloads(text string) (downloads []Download, err error) {
	for number, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' {
			d, err := parseDownload(words)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number+1, err)
			}
			downloads = append(downloads, d)
		}
	}
	return join(downloads, func(_, _ *url.URL) bool { return false })
}

func parseDownload(words []string) (Download, error) {
	var urls []*url.URL
	var sum digest.Digest
	name, size := "", int64(-1)
	if len(words) >= 3 && strings.HasPrefix(words[0], "'") {
		if number, err := strconv.ParseUint(words[2], 10, 62); err == nil {
			name, size = words[1], cmp.Or(int64(number), -1)
			words = slices.DeleteFunc(slices.Delete(words, 1, 3), isWeakDigest)
		}
	}
	for _, word := range words {
		if word[0] == '#' {
			break
		}
		if d, err := parseDigest(word); err == nil && sum.IsZero() {
			sum = d
			continue
		}
		u, err := ParseURL(word)
		if err != nil {
			return Download{}, fmt.Errorf("%w, nor a SHA-256 or SHA-512 digest; write a space in a URL as %%20", err)
		}
		urls = append(urls, u)
	}
	if len(urls) == 0 {
		return Download{}, errors.New("it has no URL")
	}
	d, err := NewDownload(name, urls, sum)
	d.Size = size
	return d, err
}

func isWeakDigest(word string) bool {
	return strings.HasPrefix(word, "MD5Sum:") || strings.HasPrefix(word, "SHA1:")
}

var digestLabel = regexp.MustCompile(`(?i)^sha-?(256|512)[:=]`)

// BareDigest takes a label like sha256: off a digest.
func BareDigest(text string) string { return digestLabel.ReplaceAllString(strings.TrimSpace(text), "") }

func parseDigest(text string) (digest.Digest, error) {
	text = BareDigest(text)
	if len(text) == 2*digest.SHA512.Size() {
		return digest.SHA512.Parse(text)
	}
	return digest.SHA256.Parse(text)
}

// Join makes one download of those with the same name. With no digest to tell, they are mirrors only
// if they are on different hosts: on one host they are more likely different files.
func Join(downloads []Download) ([]Download, error) {
	return join(downloads, func(a, b *url.URL) bool { return a.Host != b.Host })
}

func join(downloads []Download, areMirrors func(a, b *url.URL) bool) (joined []Download, err error) {
	places := map[Name]int{}
	for _, d := range downloads {
		i, seen := places[d.Name]
		if !seen {
			places[d.Name], joined = len(joined), append(joined, d)
			continue
		}
		if err := joined[i].join(d, areMirrors); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return joined, nil
}

func (d *Download) join(other Download, areMirrors func(a, b *url.URL) bool) error {
	if !d.Digest.IsZero() && !other.Digest.IsZero() && d.Digest != other.Digest {
		return errors.New("two files with different digests would have this name")
	}
	checked := !d.Digest.IsZero() && !other.Digest.IsZero()
	d.Digest = cmp.Or(d.Digest, other.Digest)
	for _, u := range other.URLs {
		if slices.ContainsFunc(d.URLs, func(had *url.URL) bool { return had.String() == u.String() }) {
			continue
		}
		if !checked && slices.ContainsFunc(d.URLs, func(had *url.URL) bool { return !areMirrors(had, u) }) {
			return errors.New("two URLs would have this name; fetch them into different folders, or if they are one file give its digest, or list them on one line")
		}
		d.URLs = append(d.URLs, u)
	}
	return nil
}
