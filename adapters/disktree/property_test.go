package disktree

import (
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aptriever/domain/replica"
)

// A model is a replica as two maps.
type model struct{ files, receipts files }

func (m model) clone() model { return model{maps.Clone(m.files), maps.Clone(m.receipts)} }

func (m model) isBlocked(name string) bool {
	for other := range m.files {
		if strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return false
}

// apply reports whether a change can be made.
func (m model) apply(c replica.Change) bool {
	name := string(c.Name)
	_, exists := m.files[name]
	if c.Act == replica.Create && exists || m.isBlocked(name) && (c.Act == replica.Create || c.Act == replica.Replace) {
		return false
	}
	switch c.Act {
	case replica.Create, replica.Replace:
		m.files[name], m.receipts[name] = c.ETag, c.ETag
	case replica.Note:
		m.receipts[name] = c.ETag
	case replica.Remove:
		delete(m.files, name)
		delete(m.receipts, name)
	case replica.Forget:
		delete(m.receipts, name)
	}
	return true
}

// after gives the model with a batch, and the number of its changes that fail.
func (m model) after(batch replica.Batch) (next model, failed int) {
	next = m.clone()
	for _, c := range batch.Changes {
		if !next.apply(c) {
			failed++
		}
	}
	if failed > 0 && batch.Swap != "" {
		return m, len(batch.Changes)
	}
	return next, failed
}

func drawBatch(t *rapid.T, f *Folder) replica.Batch {
	batch := replica.Batch{Swap: rapid.SampledFrom([]replica.Name{"", "", "s", "s/t"}).Draw(t, "swap")}
	names := []string{"a", "a/b", "a/b/c", "a-b", "\xff %é", "x/y"}
	if batch.Swap != "" {
		names = []string{"a", "a/b", "c", "d/e"}
	}
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 4, rapid.ID).Draw(t, "names") {
		name, text := path.Join(string(batch.Swap), name), rapid.SampledFrom([]string{"", "1", "2", "\t\"\n"}).Draw(t, "text")
		switch act := replica.Act(rapid.IntRange(int(replica.Create), int(replica.Remove)).Draw(t, "act")); act {
		case replica.Create, replica.Replace:
			batch.Changes = append(batch.Changes, drafted(t, f, act, name, text))
		default:
			batch.Changes = append(batch.Changes, replica.Change{Act: act, Receipt: receipt(name, text)})
		}
	}
	return batch
}

func TestFolderFollowsAModel(t *testing.T) {
	defer func(limit int) { recentLimit = limit }(recentLimit)
	recentLimit = 300
	top := memoryFolder(t)
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(top, "")
		must(t, err)
		m, f := model{files{}, files{}}, open(t, dir, Writing)
		for range rapid.IntRange(1, 8).Draw(t, "batches") {
			batch := drawBatch(t, f)
			next, failing := m.after(batch)
			point, failed := rapid.IntRange(1, 16).Draw(t, "crash point"), failing
			if failing > 0 && batch.Swap == "" {
				point = 100 // tried again, a change that failed may succeed
			}
			crashed := crashAt(point, f, func() { failed = len(f.Commit(batch)) })
			if failed != failing {
				t.Fatalf("%d changes failed, want %d", failed, failing)
			}
			if m = next; crashed || rapid.Bool().Draw(t, "next run") {
				must(t, f.Close())
				f = open(t, dir, Writing)
				same(t, "the writer's receipts", vouched(t, f), m.receipts)
			}
			same(t, "the files", published(t, dir), m.files)
			same(t, "a reader's receipts", vouched(t, open(t, dir, Reading)), m.receipts)
		}
	})
}

// memoryFolder spares a test the wait for thousands of syncs, where the machine has such a place.
func memoryFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "aptriever-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}
