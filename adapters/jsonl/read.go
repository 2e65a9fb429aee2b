package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"aptriever/domain/event"
)

// maxLine has room for the longest row: a sweep of a thousand mirrors, with their headers.
const maxLine = 4 << 20

// lenient takes a row whatever bytes a client or a mirror put into its texts.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Read calls visit for each event in the file at path and those rotated out of it, oldest file first.
// It skips and counts damaged and overlong lines. With no file at all, the error is fs.ErrNotExist.
func Read(path string, visit func(event.Event)) (skipped int, err error) {
	files, err := openAll(rotatingFile{path: path})
	for _, file := range files {
		defer file.Close()
	}
	if err != nil {
		return 0, err
	}
	r := reader{lines: bufio.NewReaderSize(nil, maxLine), visit: visit}
	for _, file := range slices.Backward(files) {
		if err := r.read(file); err != nil {
			return r.skipped, err
		}
	}
	return r.skipped, nil
}

// openAll opens every file before any is read, so that a rotation meanwhile neither hides nor repeats one.
func openAll(rotating rotatingFile) (newestFirst []*os.File, err error) {
	for age := range oldFiles + 1 {
		file, err := openPlain(rotating.name(age))
		if err == nil {
			newestFirst = append(newestFirst, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return newestFirst, err
		}
	}
	if len(newestFirst) == 0 {
		return nil, &fs.PathError{Op: "open", Path: rotating.path, Err: syscall.ENOENT}
	}
	return newestFirst, nil
}

// openPlain refuses a pipe or a device such as /dev/stdout, where reading would hang.
func openPlain(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file, so its events cannot be read back", path)
	}
	return os.Open(path)
}

type reader struct {
	lines   *bufio.Reader
	visit   func(event.Event)
	skipped int
}

func (r *reader) read(file io.Reader) error {
	r.lines.Reset(file)
	for {
		line, overlong, err := r.lines.ReadLine()
		if overlong {
			r.skipped++
			line, err = nil, r.discardLine()
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(line) > 0 && !r.take(line):
			r.skipped++
		}
	}
}

func (r *reader) discardLine() (err error) {
	for more := true; more; {
		_, more, err = r.lines.ReadLine()
	}
	return err
}

// take reports whether the line is whole. One of another kind, such as a replica's run, is passed over.
func (r *reader) take(line []byte) bool {
	var row event.Event
	switch kind := kindOf(line); kind {
	case event.KindRequest:
		row = new(event.Request)
	case event.KindFill:
		row = new(event.Fill)
	case event.KindElection, event.KindRecheck, event.KindSweep:
		row = new(event.Poll)
	default:
		return kind != "" && jsontext.Value(line).IsValid(lenient)
	}
	if json.Unmarshal(line, row, lenient) != nil {
		return false
	}
	r.visit(row)
	return true
}

// kindOf spares parsing each line twice. No string can hold what it looks for, as a string's quotes are escaped.
func kindOf(line []byte) event.Kind {
	_, rest, _ := bytes.Cut(line, []byte(`"kind":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	return event.Kind(kind)
}
