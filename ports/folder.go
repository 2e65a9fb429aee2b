package ports

import (
	"errors"
	"io/fs"
	"iter"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
	"aptriever/domain/span"
)

// ErrLocked means that a replica's folder, or one above or below it, has a writer already.
var ErrLocked = errors.New("another aptriever is writing in this folder, or in one above or below it")

// A Folder is a replica's tree with its receipts, open for one run. No method follows a symbolic link within it.
// Look, Open and Draft may be called from many goroutines, and beside one Commit.
type Folder interface {
	// Receipts yields those that there were when the folder was opened, in the byte order of their names and in constant memory.
	// An error ends it.
	Receipts() iter.Seq2[replica.Receipt, error]
	Look(name replica.Name) replica.Local
	Open(name replica.Name) (Blob, error)
	// Draft opens a file to be, and gives the bytes that it seems to hold already: all of them, if it was committed.
	// A size that is negative is unknown, and such a draft starts empty. One that somebody else has open is ErrInUse.
	// Close keeps a draft that is committed or has noted bytes, and one that it was given bytes of, unless a Note has since named none.
	Draft(id digest.Digest, size int64) (Draft, span.Set, error)
	// Commit makes changes, whose drafts are committed and closed, and gives the error of each one that it could not make.
	// A reader never sees a partial file. After a crash or a loss of power, the next opening finds each change either made,
	// with its receipt, or not at all, and none made before an earlier one. A batch with a Swap is made whole or not at all.
	Commit(batch replica.Batch) map[replica.Name]error
	// Tidy deletes the drafts of earlier runs that this one has not opened, or all that are left.
	Tidy(all bool)
	// Folds reports whether the file system takes names that differ only in letter case for the same.
	Folds() bool
	// Free gives the bytes that may be written, with those that drafts take already.
	Free() (int64, error)
}

// A View reads a replica for clients, whether or not it has a writer. It shows nothing of aptriever's own state, and
// nothing outside the replica. What it lacks is fs.ErrNotExist. A regular file is also a File.
type View interface{ fs.FS }
