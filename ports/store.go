package ports

import (
	"errors"
	"io"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/space"
	"aptriever/domain/span"
)

// ErrInUse means that a draft is being written or synced, perhaps by another process.
var ErrInUse = errors.New("the file is being written")

// A Key names a file in the store.
type Key struct {
	Space  string // "": shared by all clients; else hexadecimal, for one set of credentials
	Digest digest.Digest
}

// A Store keeps files under their digests. What it lacks is fs.ErrNotExist.
//
// A file that was committed but not yet synced when the process died is not opened by
// the next one. It comes back from Resume as a draft with every byte, to be checked again.
type Store interface {
	Open(key Key) (Blob, error)
	// Inspect is an Open that does not count as a use.
	Inspect(key Key) (Blob, error)
	// Has is a cheaper Open.
	Has(key Key) bool
	// Resume opens the draft of a listed file, and gives the bytes that it seems to hold already.
	// It reserves a large file's room, so that a full disk shows before a client has begun to read.
	Resume(key Key, size int64) (Draft, span.Set, error)
	// Begin opens a draft for a file whose digest is not known yet, nor its size if that is negative.
	// It does not outlive Close uncommitted.
	Begin(space string, size int64) (Draft, error)
	// Remove deletes a file, or its draft unless that is in use.
	Remove(key Key) error
	// Walk visits every file and resumable draft, in no order and in constant memory, until visit returns false.
	Walk(visit func(Item) bool) error
	// Disk describes the file system.
	Disk() (space.Disk, error)
}

// An Item is a file of the store, as Walk finds it.
type Item struct {
	Key
	Size  int64 // on disk
	Used  time.Time
	Draft bool
}

// A Blob is an open file of the store.
type Blob struct {
	File
	Size int64
}

// A File is an *os.File where the store has one, so that the front can hand it to the kernel.
type File interface {
	io.ReadSeekCloser
	io.ReaderAt
}

// A Draft is a file being written. ReadAt and WriteAt may be called from many goroutines.
type Draft interface {
	io.ReaderAt
	io.WriterAt
	// Note records which bytes have been written, for Resume. It does not sync.
	Note(have span.Set) error
	// Commit makes the draft the store's file for d, without waiting for the disk. It stays readable until Close.
	// One of unknown size ends where its last write did.
	Commit(d digest.Digest) error
	// Close keeps an uncommitted draft for Resume only if the last Note named some bytes.
	Close() error
}

// Records keeps small documents by name. A name is slash-separated, and its parts are plain file names.
// What it lacks is fs.ErrNotExist.
type Records interface {
	Load(name string) ([]byte, error)
	// Map gives a large document without reading it into the heap. It stays valid for as long as it is referenced.
	Map(name string) (Mapped, error)
	// Save replaces a document in one step: after a crash it is the old one or the new one.
	Save(name string, data []byte) error
	Delete(name string) error
	// List gives the full names of the documents directly in a folder; none if there is no such folder.
	List(folder string) ([]string, error)
}

// Mapped is a document in memory.
type Mapped interface {
	io.ReaderAt
	Len() int
}

// State holds what cannot be fetched again: scores, watermarks and release memory.
type State interface{ Records }

// Notes holds what describes the store's files, and goes when they go: catalogs and receipts.
type Notes interface{ Records }
