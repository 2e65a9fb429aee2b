// Package records keeps values as JSON documents, and writes them behind the request that changed them.
package records

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"regexp"
	"slices"
	"sync"

	"aptriever/app/background"
	"aptriever/domain/digest"
	"aptriever/ports"
)

// A Book is a ports.Records whose failures cost only what was to be remembered.
type Book struct {
	records ports.Records
	log     *slog.Logger
	trouble background.Trouble
	writer  sync.WaitGroup

	mu      sync.Mutex
	unsaved map[string]*[]byte // nil bytes: to be deleted
	writing bool
}

// New opens a book.
func New(records ports.Records, log *slog.Logger) *Book {
	return &Book{records: records, log: log, unsaved: map[string]*[]byte{}, trouble: background.Trouble{
		Log: log, Starts: "cannot save records; downloads go on", Ends: "records are saved again",
	}}
}

// Name gives a plain file name for any text, which does not show the text.
func Name(text string) string { return digest.SHA256.Of([]byte(text)).Hex()[:32] }

var hashedName = regexp.MustCompile(`^[0-9a-f]{32}$`)

// IsName reports whether Name could have given the last part of a document's name.
func IsName(name string) bool { return hashedName.MatchString(path.Base(name)) }

// Load reads a document into value, and reports whether there was one. A damaged one is reported and deleted.
func (b *Book) Load(name string, value any) bool {
	data, err := b.read(name)
	if err == nil {
		if err = json.Unmarshal(data, value); err != nil {
			b.Delete(name)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		b.log.Error("cannot read a record; going on without it", "name", name, "cause", err)
	}
	return err == nil
}

func (b *Book) read(name string) ([]byte, error) {
	b.mu.Lock()
	data := b.unsaved[name]
	b.mu.Unlock()
	switch {
	case data == nil:
		return b.records.Load(name)
	case *data == nil:
		return nil, fs.ErrNotExist
	}
	return *data, nil
}

// Lost reports whether a document that was saved has been deleted by somebody else.
func (b *Book) Lost(name string) bool {
	return !b.trouble.On() && !slices.Contains(b.List(path.Dir(name)), name)
}

// List gives the names of the documents in a folder.
func (b *Book) List(folder string) []string {
	b.mu.Lock()
	unsaved := maps.Clone(b.unsaved)
	b.mu.Unlock()
	names, _ := b.records.List(folder) // a folder that cannot be read has nothing to load
	for name, data := range unsaved {
		if names = slices.DeleteFunc(names, func(other string) bool { return other == name }); path.Dir(name) == folder && *data != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Save replaces a document. It does not wait for the disk.
func (b *Book) Save(name string, value any) {
	if data, err := json.Marshal(value); err != nil {
		b.trouble.Report(err)
	} else {
		b.queue(name, data)
	}
}

// Delete removes a document.
func (b *Book) Delete(name string) { b.queue(name, nil) }

func (b *Book) queue(name string, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unsaved[name] = &data
	if !b.writing {
		b.writing = true
		b.writer.Go(b.writeAll)
	}
}

func (b *Book) writeAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.unsaved) > 0 {
		for name, data := range maps.Clone(b.unsaved) {
			b.mu.Unlock()
			b.write(name, *data)
			b.mu.Lock()
			if b.unsaved[name] == data {
				delete(b.unsaved, name)
			}
		}
	}
	b.writing = false
}

func (b *Book) write(name string, data []byte) {
	if data == nil {
		_ = b.records.Delete(name) // one that stays is replaced by the next Save
		return
	}
	b.trouble.Report(b.records.Save(name, data))
}

// Close waits until all is saved.
func (b *Book) Close() { b.writer.Wait() }
