package release

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"aptriever/domain/apk"
	"aptriever/domain/digest"
	"aptriever/domain/route"
)

// unwrap gives the text of a file or of its head, without judging any signature.
func unwrap(file []byte) (string, error) {
	text, _, err := SplitClearsigned(file)
	if errors.Is(err, errNotClearsigned) {
		text, err = file, nil
	}
	return strings.TrimLeft(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), err
}

// ErrNotRelease is the error for what is no release file at all, such as a login page.
var ErrNotRelease = errors.New("not a release file")

// Parse reads a release file, clearsigned or not, or an Alpine index.
func Parse(file []byte) (*Release, error) {
	if apk.Is(file) {
		return dated(apk.ReadIndex(file, func(*apk.Package) {}))
	}
	text, err := unwrap(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotRelease, err)
	}
	p := parser{Release: &Release{files: map[route.Path]*File{}, byDigest: map[digest.Digest]*File{}}}
	for line := range strings.Lines(text) {
		if line == "\n" {
			break
		}
		if err := p.line(line); err != nil {
			return nil, err
		}
	}
	if !p.recognised {
		return nil, ErrNotRelease
	}
	return p.Release, nil
}

// ParseHead reads the first bytes of a release file.
func ParseHead(head []byte) (*Release, error) {
	if apk.Is(head) {
		return dated(apk.HeadDate(head))
	}
	return Parse(head[:bytes.LastIndexByte(head, '\n')+1])
}

// dated gives an Alpine index as a release, which has nothing but its date.
func dated(date time.Time, err error) (*Release, error) {
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotRelease, err)
	}
	return &Release{Date: date}, nil
}

type parser struct {
	*Release
	algorithm  digest.Algorithm // of the list that is being read, if it is one
	recognised bool
}

func (p *parser) line(line string) error {
	if line[0] == ' ' || line[0] == '\t' {
		return p.entry(line)
	}
	name, value, ok := strings.Cut(line, ":")
	if ok && !strings.ContainsAny(name, "<{") {
		name = strings.TrimRight(name, " \t")
		p.algorithm, _ = digest.AlgorithmNamed(name)
		p.field(strings.ToLower(name), strings.Clone(strings.TrimSpace(value)))
		return p.entry(value)
	}
	if line[0] == '#' || p.recognised {
		return nil // apt passes over such lines
	}
	return ErrNotRelease
}

func (p *parser) field(name, value string) {
	switch name {
	case "origin":
		p.Origin = value
	case "label":
		p.Label = value
	case "suite":
		p.Suite = value
	case "codename":
		p.Codename = value
	case "date":
		p.Date = parseDate(value)
	case "valid-until":
		p.ValidUntil = parseDate(value)
	case "acquire-by-hash":
		p.ByHash = slices.Contains(spellingsOfYes, strings.ToLower(value))
	case "archive", "architectures", "components", "md5sum", "sha1", "sha256", "sha512":
	default:
		return
	}
	p.recognised = true
}

// The forms that apt reads.
var (
	spellingsOfYes = []string{"yes", "true", "with", "on", "enable", "1"}
	dateLayouts    = []string{
		"Mon, 2 Jan 2006 15:4:5 MST", "Mon, 2 Jan 2006 15:4:5 Z0700", "Mon, 2 January 2006 15:4:5 MST", "Mon, 2 January 2006 15:4:5 Z0700",
		time.RFC850, "Mon Jan 2 15:4:5 2006",
	}
)

func parseDate(text string) time.Time {
	text = strings.Join(strings.Fields(text), " ")
	for _, layout := range dateLayouts {
		if date, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return date.UTC()
		}
	}
	return time.Time{}
}

func (p *parser) entry(line string) error {
	fields := strings.Fields(line)
	if !p.algorithm.Valid() || len(fields) == 0 {
		return nil
	}
	if len(fields) < 3 {
		return fmt.Errorf("the line %.100q lacks a size or a name", line)
	}
	d, digestErr := p.algorithm.Parse(fields[0])
	size, sizeErr := strconv.ParseUint(fields[1], 10, 62)
	if err := errors.Join(digestErr, sizeErr); err != nil {
		return fmt.Errorf("the line for %.100q: %w", fields[2], err)
	}
	if name, err := route.FromName(strings.Clone(fields[2])); err == nil {
		p.list(name, digest.Listing{Digest: d, Size: int64(size)})
	}
	return nil
}

func (p *parser) list(name route.Path, l digest.Listing) {
	f := p.files[name]
	if f == nil {
		f = &File{Name: name, Listing: l, Strongest: l.Digest}
		p.files[name] = f
	}
	if l.Digest.Algorithm() < f.Digest.Algorithm() {
		f.Listing = l
	}
	if l.Digest.Algorithm() > f.Strongest.Algorithm() {
		f.Strongest = l.Digest
	}
	p.byDigest[l.Digest] = f
}
