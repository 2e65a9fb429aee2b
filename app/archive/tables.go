package archive

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/ports"
)

const tableFolder = "tables"

// tables holds the catalog tables of all archives, under the keys of the index files that they were made from.
type tables struct {
	notes ports.Notes
	log   *slog.Logger

	mu      sync.Mutex
	entries map[ports.Key]*tableEntry
}

type tableEntry struct {
	table *catalog.Table // nil until it is first needed
	users int
}

func newTables(notes ports.Notes, log *slog.Logger) *tables {
	t := &tables{notes: notes, log: log, entries: map[ports.Key]*tableEntry{}}
	names, _ := notes.List(tableFolder) // what cannot be listed is made again
	for _, name := range names {
		sum, space, _ := strings.Cut(path.Base(name), ".")
		if d, err := digest.Parse(sum); err == nil {
			t.entries[ports.Key{Space: space, Digest: d}] = &tableEntry{}
		}
	}
	return t
}

func tableName(key ports.Key) string {
	return strings.TrimSuffix(tableFolder+"/"+key.Digest.String()+"."+key.Space, ".")
}

// of gives the tables of one space.
func (t *tables) of(space string) catalog.Tables {
	return func(d digest.Digest) *catalog.Table { return t.get(ports.Key{Space: space, Digest: d}) }
}

func (t *tables) get(key ports.Key) *catalog.Table {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry := t.entries[key]
	if entry == nil {
		return nil
	}
	if entry.table == nil {
		if entry.table = t.open(key); entry.table == nil {
			delete(t.entries, key)
		}
	}
	return entry.table
}

func (t *tables) open(key ports.Key) *catalog.Table {
	mapped, err := t.notes.Map(tableName(key))
	if err != nil {
		return nil
	}
	table, err := catalog.OpenTable(mapped, mapped.Len())
	if err != nil {
		t.log.Error("a table is damaged, and is made again", "name", tableName(key), "cause", err)
		_ = t.notes.Delete(tableName(key)) // else it is reported again at the next start
	}
	return table
}

// put makes a table available at once, from memory.
func (t *tables) put(key ports.Key, data []byte) {
	table, _ := catalog.OpenTable(bytes.NewReader(data), len(data)) // it has just been built
	t.replace(key, table)
}

// save moves a table from memory to the disk, if that takes it.
func (t *tables) save(key ports.Key, data []byte) {
	if t.notes.Save(tableName(key), data) != nil {
		return
	}
	if table := t.open(key); table != nil {
		t.replace(key, table)
	}
}

func (t *tables) replace(key ports.Key, table *catalog.Table) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries[key] == nil {
		t.entries[key] = &tableEntry{}
	}
	t.entries[key].table = table
}

func (t *tables) use(key ports.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entry := t.entries[key]; entry != nil {
		entry.users++
	}
}

// release deletes a table when its last catalog has let go of it.
func (t *tables) release(key ports.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry := t.entries[key]
	if entry == nil {
		return
	}
	if entry.users--; entry.users <= 0 {
		delete(t.entries, key)
		_ = t.notes.Delete(tableName(key)) // it may never have been saved
	}
}

// A digestSet holds digests by their first eight bytes, which is exact enough to order evictions.
type digestSet []uint64

func shortOf(d digest.Digest) uint64 { return binary.BigEndian.Uint64(d.Bytes()) }

func (s digestSet) has(d digest.Digest) bool {
	_, found := slices.BinarySearch(s, shortOf(d))
	return found
}

// listed gives the indexes that have a table, and all that they list.
func (t *tables) listed() (set digestSet) {
	t.mu.Lock()
	keys := slices.Collect(maps.Keys(t.entries))
	t.mu.Unlock()
	for _, key := range keys {
		set = append(set, shortOf(key.Digest))
		if table := t.get(key); table != nil {
			for d := range table.Digests {
				set = append(set, shortOf(d))
			}
		}
		// Generations of an index list mostly the same files.
		if len(set) > cap(set)*3/4 {
			slices.Sort(set)
			set = slices.Compact(set)
		}
	}
	return set
}
