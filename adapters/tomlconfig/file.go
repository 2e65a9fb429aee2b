package tomlconfig

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize stops a wrong path, such as a disk image's, from filling memory.
const maxFileSize = 4 << 20

// readFile gives a TOML file as one table.
func readFile(path string) (value, error) {
	text, err := readText(path)
	if err != nil {
		return value{}, &Error{Source: path, Reason: "cannot be read: " + cause(err).Error()}
	}
	table := map[string]any{}
	if err := toml.Unmarshal(text, &table); err != nil {
		return value{}, syntaxError(path, text, err)
	}
	return value{data: table, source: path, dir: filepath.Dir(path), place: placesIn(text)}, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadText(file, maxFileSize)
}

// ReadText reads UTF-8, or whatever a byte order mark announces, up to a limit in bytes.
func ReadText(r io.Reader, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1))
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %s", humanize.IBytes(uint64(limit)))
	}
	return text, err
}

// cause drops the operation and the path from an error of the file system.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// syntaxError leaves out the library's excerpt of the file, which may show a password.
func syntaxError(path string, text []byte, err error) error {
	e := &Error{Source: path, Reason: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.Line, _ = decodeErr.Position()
		e.Reason += advice(lineOf(text, e.Line))
	}
	return e
}

func lineOf(text []byte, number int) string {
	lines := strings.Split(string(text), "\n")
	return lines[min(max(number, 1), len(lines))-1]
}

var (
	bareValue     = regexp.MustCompile(`^[^"'=]*=[\s\[]*([^\s"'\[\]{#][^\s,\]#]*)`)
	needsNoQuotes = regexp.MustCompile(`^(true|false|[+-]?[0-9_]+(\.[0-9]+)?)$`)
)

// advice names the usual causes, which the library reports only as an unexpected character.
func advice(line string) string {
	if strings.Contains(line, "\u00a0") {
		return "; the line has a no-break space, as from a web page: type a plain one"
	}
	if match := bareValue.FindStringSubmatch(line); match != nil && !needsNoQuotes.MatchString(match[1]) {
		return "; put text in quotes, and write a switch as true or false"
	}
	return ""
}
