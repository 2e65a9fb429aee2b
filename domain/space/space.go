// Package space decides how large the store may grow, and which files leave it first.
package space

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

const (
	// spool is how far the daemon reads ahead when it is to keep nothing.
	spool = 256 << 20
	// headroom is the share of the limit that an eviction frees beyond the excess, so that the next is not due at once.
	headroom = 20
	// mostVictims bounds the memory of one eviction. The next one takes the rest.
	mostVictims = 100_000
)

// A Disk is the store's file system, in bytes.
type Disk struct{ Size, Free int64 }

// A Policy is what the operator allows.
type Policy struct {
	Keep       bool    // false: files leave once their clients have read them
	MaxBytes   int64   // 0: MaxPercent decides
	MaxPercent float64 // of the file system
	HighWater  float64 // percent of the file system, whoever fills it
}

func (p Policy) share(disk Disk) int64 {
	if !p.Keep {
		return 0
	}
	return cmp.Or(p.MaxBytes, int64(float64(disk.Size)*p.MaxPercent/100))
}

// Limit gives the size that the store may have. It is squeezed if other files leave it next to nothing of its share.
func (p Policy) Limit(disk Disk, used int64) (limit int64, squeezed bool) {
	others := disk.Size - disk.Free - used
	room := max(0, int64(float64(disk.Size)*p.HighWater/100)-others)
	return min(p.share(disk), room), room < min(p.share(disk), disk.Size/100)
}

// Ahead gives how many bytes may be held for clients that have yet to read them. They pass
// through the store quickly, so they may go over the high-water mark.
func (p Policy) Ahead(disk Disk, used int64) int64 {
	return min(cmp.Or(p.share(disk), spool), (disk.Free+used)/2)
}

// Excess gives how many bytes to evict.
func Excess(used, limit int64) int64 {
	if used <= limit {
		return 0
	}
	return used - limit + limit/headroom
}

// A Candidate is a file that may be evicted. K names it.
type Candidate[K any] struct {
	Key    K
	Size   int64
	Used   time.Time
	Listed bool // by a known release or index
}

func (c Candidate[K]) compare(other Candidate[K]) int {
	switch {
	case c.Listed == other.Listed:
		return c.Used.Compare(other.Used)
	case c.Listed:
		return 1
	}
	return -1
}

// An Eviction picks the files to remove while the store is walked, and remembers no others.
type Eviction[K any] struct {
	Bytes int64 // to be freed

	victims victims[K]
	picked  int64
}

// Consider takes one file.
func (e *Eviction[K]) Consider(c Candidate[K]) {
	heap.Push(&e.victims, c)
	e.picked += c.Size
	for len(e.victims) > mostVictims || len(e.victims) > 0 && e.picked-e.victims[0].Size >= e.Bytes {
		e.picked -= e.victims[0].Size
		heap.Pop(&e.victims)
	}
}

// Victims gives the files to remove: what no release lists first, then what was used longest ago.
func (e *Eviction[K]) Victims() []Candidate[K] {
	return slices.SortedFunc(slices.Values(e.victims), Candidate[K].compare)
}

// victims is a heap with the file that is most worth keeping on top.
type victims[K any] []Candidate[K]

func (v *victims[K]) Len() int           { return len(*v) }
func (v *victims[K]) Less(i, j int) bool { return (*v)[i].compare((*v)[j]) > 0 }
func (v *victims[K]) Swap(i, j int)      { (*v)[i], (*v)[j] = (*v)[j], (*v)[i] }
func (v *victims[K]) Push(c any)         { *v = append(*v, c.(Candidate[K])) } //nolint:forcetypeassert // only Consider pushes
func (v *victims[K]) Pop() any {
	*v = (*v)[:len(*v)-1]
	return nil
}
