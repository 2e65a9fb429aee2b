package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"aptriever/domain/digest"
	"aptriever/domain/predict"
	"aptriever/domain/route"
)

// Limits of an index. Debian's largest is 60 MB with 70,000 entries, and its longest line 80 kB.
const (
	MaxIndexSize = 2 << 30
	MaxEntries   = 2_000_000
	MaxLine      = 4 << 20
	mostSources  = 10_000 // files of one source package; further ones are unlisted
	// longestListing bounds a line that names a file, as a source package's folder is hashed once for each of its files.
	longestListing = 1 << 10
	// mostDescribed bounds the memory for guesses, which then do without the further packages.
	mostDescribed = 48 << 20
)

// ErrNotIndex is the error for what is no Packages or Sources file at all.
var ErrNotIndex = errors.New("not a Packages or Sources file")

// Stanzas reads an index of deb822 stanzas. It calls field for each line, with the name of
// the field that the line starts or continues, and end after each stanza. The slices are reused.
func Stanzas(r io.Reader, field func(name, value []byte), end func() error) error {
	limited := &io.LimitedReader{R: r, N: MaxIndexSize + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(make([]byte, 64<<10), MaxLine)
	var name []byte
	for lines.Scan() {
		line, err := lines.Bytes(), error(nil)
		switch colon := bytes.IndexByte(line, ':'); {
		case len(line) == 0 && len(name) > 0:
			name, err = name[:0], end()
		case len(line) == 0 || line[0] == '#':
		case line[0] == ' ' || line[0] == '\t':
			field(name, bytes.TrimSpace(line))
		case colon > 0 && line[0] != '<':
			name = append(name[:0], bytes.TrimRight(line[:colon], " \t")...)
			field(name, bytes.TrimSpace(line[colon+1:]))
		case len(name) == 0:
			err = ErrNotIndex
		}
		if err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("a line is longer than the limit of %d MiB", MaxLine>>20)
	case err != nil:
		return err
	case limited.N == 0:
		return fmt.Errorf("it is larger than the limit of %d GiB", MaxIndexSize>>30)
	}
	return end()
}

// Is compares a field's name, in any letter case.
func Is(name []byte, want string) bool {
	return len(name) == len(want) && bytes.EqualFold(name, []byte(want))
}

// A Stanza gathers the files that one package lists.
type Stanza struct {
	filename, directory string
	binary              digest.Listing
	sources             map[string]digest.Listing
	described           predict.Package
}

// Field takes one line.
func (s *Stanza) Field(name, value []byte) {
	switch {
	case len(value) > longestListing:
	case Is(name, "Filename"):
		s.filename = string(value)
	case Is(name, "Size"):
		s.binary.Size = parseSize(value)
	case Is(name, "SHA256"):
		s.binary.Digest = prefer(s.binary.Digest, digest.SHA256, value)
	case Is(name, "SHA512"):
		s.binary.Digest = prefer(s.binary.Digest, digest.SHA512, value)
	case Is(name, "Directory"):
		s.directory = string(value)
	case Is(name, "Checksums-Sha256"):
		s.source(digest.SHA256, value)
	case Is(name, "Checksums-Sha512"):
		s.source(digest.SHA512, value)
	}
}

func parseSize(text []byte) int64 {
	size, _ := strconv.ParseUint(string(text), 10, 62)
	return int64(size)
}

func prefer(had digest.Digest, a digest.Algorithm, text []byte) digest.Digest {
	if !had.IsZero() && had.Algorithm() < a {
		return had
	}
	if d, err := a.Parse(string(text)); err == nil {
		return d
	}
	return had
}

func (s *Stanza) source(a digest.Algorithm, line []byte) {
	fields := bytes.Fields(line)
	if len(fields) != 3 || len(s.sources) == mostSources {
		return
	}
	if s.sources == nil {
		s.sources = map[string]digest.Listing{}
	}
	name := string(fields[2])
	s.sources[name] = digest.Listing{Digest: prefer(s.sources[name].Digest, a, fields[0]), Size: parseSize(fields[1])}
}

// Files yields what the stanza lists with a digest and a size, and a path that stays in the archive.
func (s *Stanza) Files(yield func(route.Path, digest.Listing)) {
	list := func(name string, l digest.Listing) {
		if l.Digest.IsZero() || l.Size <= 0 {
			return
		}
		if p, err := route.FromName(name); err == nil && p != "" {
			yield(p, l)
		}
	}
	list(s.filename, s.binary)
	for name, l := range s.sources {
		list(s.directory+"/"+name, l)
	}
}

// describe takes one line of the fields that guesses need.
func (s *Stanza) describe(name, value []byte) {
	p := &s.described
	switch {
	case Is(name, "Package"):
		p.Name = string(value)
	case Is(name, "Depends"), Is(name, "Pre-Depends"):
		if len(p.Needs) < 1<<12 {
			p.Needs = strings.TrimSpace(p.Needs + " " + predict.DebianNames(string(value)))
		}
	case Is(name, "Provides"):
		p.Provides = strings.Clone(predict.DebianNames(string(value)))
	case Is(name, "Priority") && Is(value, "required"):
		p.Rank = predict.Required
	case Is(name, "Priority") && Is(value, "important"):
		p.Rank = predict.Important
	}
}

// Scanned is what an index comes to.
type Scanned struct {
	Table    []byte // in its stored form
	Named    int    // how many packages it names
	Packages []predict.Package
}

// Scan reads a Packages or Sources file. Collecting its Packages takes several times the table's memory.
func Scan(r io.Reader, collect bool) (scanned Scanned, err error) {
	var builder Builder
	var stanza Stanza
	entries, described := 0, 0
	list := func(p route.Path, l digest.Listing) {
		entries++
		if builder.Add(p, l); collect && stanza.filename != "" {
			stanza.described.File, stanza.described.Size = p, l.Size
			if size := stanza.described.Footprint(); described+size <= mostDescribed {
				scanned.Packages, described = append(scanned.Packages, stanza.described), described+size
			}
		}
	}
	err = Stanzas(r, func(name, value []byte) {
		if stanza.Field(name, value); collect {
			stanza.describe(name, value)
		}
	}, func() error {
		if stanza.filename != "" || len(stanza.sources) > 0 {
			scanned.Named++
		}
		stanza.Files(list)
		if stanza = (Stanza{}); entries > MaxEntries {
			return fmt.Errorf("it lists more than the limit of %d files", MaxEntries)
		}
		return nil
	})
	if err != nil {
		return Scanned{}, err
	}
	scanned.Table = builder.Bytes()
	return scanned, nil
}
