package apk

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha1" //nolint:gosec // the format's own
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// Limits of an index. Alpine's largest has 25,000 packages in 15 MB.
const (
	largestIndex = 256 << 20
	longestLine  = 4 << 20
	mostPackages = 500_000
)

var errNoIndex = errors.New("it holds no APKINDEX")

// A Package is what an index says of one.
type Package struct {
	Name, Version, Arch string
	Empty               bool // it installs no file, so apk does not fetch it
	Size                int64
	Control             []byte // the SHA-1 of its control part; nil if the index has another hash
	Depends, Provides   string // as the index spells them
	built               int64
}

// File is the package's path under its repository: beside the index, or in noarch.
func (p *Package) File() string { return p.Arch + "/" + p.Name + "-" + p.Version + ".apk" }

func openIndex(file []byte) (*tarball, error) {
	_, signed, err := Split(file)
	if err != nil {
		return nil, err
	}
	plain, err := gzip.NewReader(bytes.NewReader(signed))
	if err != nil {
		return nil, err
	}
	return newTarball(plain, largestIndex), nil
}

// HeadDate gives the time at which an index was made, from its first bytes. It is zero if they do not say.
func HeadDate(head []byte) (time.Time, error) {
	if !Is(head) {
		return time.Time{}, errNoIndex
	}
	if entries, err := openIndex(head); err == nil {
		if entry, err := entries.Next(); err == nil && entry.ModTime.Unix() > 0 {
			return entry.ModTime.UTC(), nil
		}
	}
	return time.Time{}, nil
}

// ReadIndex visits the packages of an index, and gives its date: when it or its newest package was made.
func ReadIndex(file []byte, visit func(*Package)) (time.Time, error) {
	date, err := readIndex(file, visit)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("it ends too early")
	case errors.Is(err, bufio.ErrTooLong):
		err = fmt.Errorf("a line is longer than the limit of %d MiB", longestLine>>20)
	}
	return date, err
}

func readIndex(file []byte, visit func(*Package)) (time.Time, error) {
	entries, err := openIndex(file)
	if err != nil {
		return time.Time{}, err
	}
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return time.Time{}, errNoIndex
		} else if err != nil {
			return time.Time{}, err
		}
		if entry.Name != "APKINDEX" {
			continue
		}
		date, _ := HeadDate(file)
		newest, err := readPackages(entries, visit)
		if newest > max(date.Unix(), 0) {
			date = time.Unix(newest, 0).UTC()
		}
		return date, err
	}
}

func readPackages(text io.Reader, visit func(*Package)) (newest int64, err error) {
	lines := bufio.NewScanner(io.MultiReader(text, strings.NewReader("\n\n")))
	lines.Buffer(nil, longestLine)
	for p, count := (Package{}), 0; lines.Scan(); {
		switch line := lines.Bytes(); {
		case p.Name != "" && count == mostPackages:
			return 0, fmt.Errorf("it lists more than the limit of %d packages", mostPackages)
		case len(line) == 0 && p.Name != "":
			visit(&p)
			newest, p, count = max(newest, p.built), Package{}, count+1
		case len(line) == 0:
		case len(line) < 2 || line[1] != ':':
			return 0, fmt.Errorf("its line %.60q is no field", line)
		default:
			p.field(line[0], line[2:])
		}
	}
	return newest, lines.Err()
}

func (p *Package) field(name byte, value []byte) {
	switch name {
	case 'P':
		p.Name = string(value)
	case 'V':
		p.Version = string(value)
	case 'A':
		p.Arch = string(value)
	case 'I':
		p.Empty = string(value) == "0"
	case 'S':
		p.Size, _ = strconv.ParseInt(string(value), 10, 62) // 0 leaves it unlisted
	case 't':
		p.built, _ = strconv.ParseInt(string(value), 10, 36)
	case 'D':
		p.Depends = string(value)
	case 'p':
		p.Provides = string(value)
	case 'C':
		text, isSHA1 := strings.CutPrefix(string(value), "Q1")
		if sum, err := base64.StdEncoding.DecodeString(text); isSHA1 && err == nil && len(sum) == sha1.Size {
			p.Control = sum
		}
	}
}
