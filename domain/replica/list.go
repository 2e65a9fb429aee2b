package replica

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"aptriever/domain/digest"
)

// MaxFiles is the most that one upstream may list: five times the whole of Debian.
const MaxFiles = 10_000_000

// A Role says what a file is to its replica. Files are published in this order.
type Role uint8

// The roles.
const (
	Payload  Role = iota // a package, a snapshot, or any file of a tree
	Delta                // follows the snapshots
	Side                 // goes with a manifest, which does not list it
	Index                // is published together with its manifest
	Manifest             // lists the others. Its bytes are settled only when they are
	Spared               // upstream has it, outside the selection: it is neither fetched nor removed
	Expired              // upstream has it, and the operator's rules drop it
)

// Manifests is a set of a replica's manifests, by number.
type Manifests uint64

func (m Manifests) first() int { return bits.TrailingZeros64(uint64(m)) }

// MaxManifests is how many a set can hold.
const MaxManifests = 64

// A File is one that upstream lists. Its receipt has what is known of it in advance; a size that is negative is not.
type File struct {
	Receipt
	Role     Role
	ListedBy Manifests
	Unlikely bool // to be there, and so not counted on
}

// A Refusal says why a file is not in the replica.
type Refusal struct {
	Name     Name
	Err      error
	ListedBy Manifests
}

// A List holds files in little more memory than their names and digests take. The zero value is empty.
type List struct {
	pages  [][]byte
	places []place
	// Refusals are the files that upstream lists and that cannot be had.
	Refusals []Refusal
}

type place struct{ page, offset uint16 }

// pageSize is what an offset can address. Pages spare a large list the copying of growth.
const pageSize = 1 << 16

// unlikely shares a byte with the role.
const unlikely Role = 0x80

var (
	standings = []Standing{"", Written, Found, Absent}
	// ErrTooMany is the error for a list that is full.
	ErrTooMany = fmt.Errorf("upstream lists more than the limit of %d files, or 4 GiB of names", MaxFiles)
	errTwice   = errors.New("upstream lists two different files under this name")
)

// Len counts the files.
func (l *List) Len() int { return len(l.places) }

// Full reports whether Add has begun to drop files.
func (l *List) Full() bool { return len(l.places) > MaxFiles || len(l.pages) == 1<<16-1 }

// Add appends a file, unless the list is full.
func (l *List) Add(f File) {
	if !l.Full() {
		l.places = append(l.places, l.store(f))
	}
}

// Refuse notes a file that cannot be had. So many are enough to show what is wrong, and further ones only hold back their manifests.
func (l *List) Refuse(name Name, err error, listedBy Manifests) {
	const most = 10_000
	if len(l.Refusals) == most {
		l.Refusals[most-1].ListedBy |= listedBy
		return
	}
	l.Refusals = append(l.Refusals, Refusal{name[:min(len(name), maxName)], err, listedBy})
}

func (l *List) store(f File) place {
	const longestTag = 1024
	var room [256]byte
	record := appendText(appendText(room[:0], string(f.Name)), f.ETag[:min(len(f.ETag), longestTag)])
	if f.Unlikely {
		f.Role |= unlikely
	}
	record = append(record, byte(f.Role), byte(slices.Index(standings, f.Standing)), byte(f.Digest.Algorithm()))
	record = append(record, f.Digest.Bytes()...)
	for _, number := range [...]int64{f.Size, secondsOf(f.Modified), secondsOf(f.Obsolete), int64(f.ListedBy)} {
		record = binary.AppendVarint(record, number)
	}
	if len(l.pages) == 0 || len(l.pages[len(l.pages)-1])+len(record) > pageSize {
		l.pages = append(l.pages, make([]byte, 0, pageSize))
	}
	last := len(l.pages) - 1
	at := place{uint16(last), uint16(len(l.pages[last]))}
	l.pages[last] = append(l.pages[last], record...)
	return at
}

func appendText(record []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint16(record, uint16(len(text))), text...)
}

func cutText(record []byte) (text, rest []byte) {
	end := 2 + int(binary.BigEndian.Uint16(record))
	return record[2:end], record[end:]
}

func secondsOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()<<1 | 1
}

func timeOf(seconds int64) (t time.Time) {
	if seconds != 0 {
		t = time.Unix(seconds>>1, 0).UTC()
	}
	return t
}

func (l *List) nameAt(at place) []byte {
	name, _ := cutText(l.pages[at.page][at.offset:])
	return name
}

func (l *List) fileAt(at place) (f File) {
	name, record := cutText(l.pages[at.page][at.offset:])
	tag, record := cutText(record)
	f.Name, f.ETag, f.Standing = Name(name), string(tag), standings[record[1]]
	f.Role, f.Unlikely = Role(record[0])&^unlikely, Role(record[0])&unlikely != 0
	if algorithm := digest.Algorithm(record[2]); algorithm.Valid() {
		f.Digest = algorithm.FromBytes(record[3:])
	}
	record = record[3+len(f.Digest.Bytes()):]
	next := func() int64 {
		number, length := binary.Varint(record)
		record = record[length:]
		return number
	}
	f.Size, f.Modified, f.Obsolete, f.ListedBy = next(), timeOf(next()), timeOf(next()), Manifests(next())
	return f
}

// All yields the files in order.
func (l *List) All(yield func(File) bool) {
	for _, at := range l.places {
		if !yield(l.fileAt(at)) {
			return
		}
	}
}

// Find finds a file in a list that is in the order of names.
func (l *List) Find(name Name) (File, bool) {
	if i, found := l.search(name); found {
		return l.fileAt(l.places[i]), true
	}
	return File{}, false
}

func (l *List) search(name Name) (int, bool) {
	return slices.BinarySearchFunc(l.places, []byte(name), func(at place, name []byte) int { return bytes.Compare(l.nameAt(at), name) })
}

// hasFolder reports whether a list that is in the order of names has files in a folder.
func (l *List) hasFolder(folder Name) bool {
	i, _ := l.search(folder + "/")
	return i < len(l.places) && bytes.HasPrefix(l.nameAt(l.places[i]), []byte(folder+"/"))
}

// sort puts the files in the order of their names, each name once.
func (l *List) sort() {
	slices.SortFunc(l.places, func(a, b place) int {
		return cmp.Or(bytes.Compare(l.nameAt(a), l.nameAt(b)), cmp.Compare(a.page, b.page), cmp.Compare(a.offset, b.offset))
	})
	distinct := l.places[:0]
	for _, at := range l.places {
		if last := len(distinct) - 1; last >= 0 && bytes.Equal(l.nameAt(distinct[last]), l.nameAt(at)) {
			distinct[last] = l.merge(distinct[last], at)
		} else {
			distinct = append(distinct, at)
		}
	}
	l.places = distinct
}

// merge makes one file of two with the same name. The earlier role counts, and then the earlier manifest.
func (l *List) merge(first, second place) place {
	a, b := l.fileAt(first), l.fileAt(second)
	if cmp.Or(cmp.Compare(b.Role, a.Role), cmp.Compare(b.ListedBy.first(), a.ListedBy.first())) < 0 {
		a, b, first, second = b, a, second, first
	}
	switch {
	case b.Role >= Spared:
	case b.Role == Manifest && a.Role != Manifest:
		l.Refuse(a.Name, errTwice, a.ListedBy|b.ListedBy)
		return second
	case a.Size != b.Size || a.Digest != b.Digest && a.Digest.Algorithm() == b.Digest.Algorithm():
		l.Refuse(a.Name, errTwice, b.ListedBy)
	case a.ListedBy|b.ListedBy != a.ListedBy && !l.Full():
		a.ListedBy |= b.ListedBy
		return l.store(a)
	}
	return first
}
