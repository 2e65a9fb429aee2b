package records_test

import (
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"syscall"
	"testing"

	"aptriever/adapters/diskrecords"
	"aptriever/app/records"
	"aptriever/ports"
)

// A disk saves once it is let, or fails to.
type disk struct {
	ports.Records
	let chan struct{}
	err error
}

func (d *disk) Save(name string, data []byte) error {
	if <-d.let; d.err != nil {
		return d.err
	}
	return d.Records.Save(name, data)
}

func newBook(t *testing.T) (*records.Book, *disk, *strings.Builder) {
	folder, err := diskrecords.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	d, log := &disk{Records: folder, let: make(chan struct{})}, &strings.Builder{}
	book := records.New(d, slog.New(slog.NewTextHandler(log, nil)))
	t.Cleanup(book.Close)
	return book, d, log
}

func TestWhatIsSavedCanBeReadBeforeTheDiskHasIt(t *testing.T) {
	book, d, _ := newBook(t)
	book.Save("a/kept", 1)
	book.Save("a/gone", 1)
	book.Save("a/kept", 2)
	book.Delete("a/gone")
	check := func(when string) {
		var kept int
		if !book.Load("a/kept", &kept) || kept != 2 || book.Load("a/gone", new(int)) || !slices.Equal(book.List("a"), []string{"a/kept"}) {
			t.Errorf("%s: it has %d, in %v", when, kept, book.List("a"))
		}
	}
	check("before")
	close(d.let)
	book.Close()
	check("after")
}

func TestAFailingDiskIsLoggedOnce(t *testing.T) {
	book, d, log := newBook(t)
	d.err = syscall.ENOSPC
	close(d.let)
	book.Save("a", 1)
	book.Save("b", 1)
	if book.Close(); strings.Count(log.String(), "cannot save") != 1 {
		t.Errorf("the log is %q", log)
	}
}

func TestADamagedRecordIsReportedAndDeleted(t *testing.T) {
	book, d, log := newBook(t)
	if err := d.Records.Save("a", []byte("{")); err != nil {
		t.Fatal(err)
	}
	loaded := book.Load("a", new(int))
	book.Close()
	if _, err := d.Load("a"); loaded || !errors.Is(err, fs.ErrNotExist) || log.Len() == 0 {
		t.Errorf("loaded is %t, the disk says %v, and the log %q", loaded, err, log)
	}
}
