package replica

import (
	"fmt"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/pool"
)

// A Standing says what a receipt vouches for. The values are stored.
type Standing string

// The standings.
const (
	Written Standing = "written" // aptriever wrote the file, and so may replace or remove it
	Found   Standing = "found"   // it was there already, with the right bytes
	Absent  Standing = "absent"  // upstream lacks this compression of an index, and so does the tree
)

// A Receipt is what is remembered of one file of a replica.
type Receipt struct {
	Name     Name
	Standing Standing
	Size     int64
	Digest   digest.Digest
	Modified time.Time // in whole seconds; the file has this time
	ETag     string
	Obsolete time.Time // since when upstream has not listed it; zero: it does
}

// DraftID names the draft of a file, so that a later run resumes it only for the same name and version.
func (r Receipt) DraftID() digest.Digest {
	if r.Digest.IsZero() {
		return digest.SHA256.Of(fmt.Appendln(nil, r.Name, r.Size, r.Modified.Unix(), r.ETag))
	}
	return digest.SHA256.Of(fmt.Appendln(nil, r.Name, r.Size, r.Digest))
}

// Validator gives what the server can confirm the file by.
func (r Receipt) Validator() (v pool.Validator) {
	if r.ETag == Unsettled {
		return v
	}
	if v.ETag = r.ETag; !r.Modified.IsZero() {
		v.Modified = r.Modified.UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT")
	}
	return v
}

// Local is what the tree has under a name. The zero value is nothing.
type Local struct {
	Exists   bool // as a regular file
	Size     int64
	Modified time.Time
	// Obstacle says why no file can be put there: a folder or a symbolic link has the name, or a file or a link that of a folder above it.
	Obstacle error
}

// An Act is what a Change does.
type Act uint8

// The acts.
const (
	Create  Act = iota + 1 // the draft becomes the file, unless something has taken its name
	Replace                // the draft becomes the file
	Note                   // only the receipt is new; a Written file gets its time
	Forget                 // the receipt goes, and so do the folders above the name that are empty
	Remove                 // as Forget, and the file goes too
)

// A Change is one step from a tree to the next.
type Change struct {
	Act Act
	Receipt
	Draft digest.Digest // which one, for Create and Replace
}

// A Batch is changes that are made in order.
type Batch struct {
	Changes []Change
	// Swap is a folder whose changes readers are to see in one step; "": none.
	Swap Name
	// MoveTo is where removed files go, under their names: a folder beside the replica, whose name is the replica's with this ending.
	MoveTo string
}
