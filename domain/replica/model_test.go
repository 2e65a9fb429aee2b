package replica_test

import (
	"iter"
	"maps"
	"slices"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

var epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

type content struct {
	text     string
	modified time.Time
}

func (c content) receipt(name replica.Name) replica.Receipt {
	return replica.Receipt{Name: name, Size: int64(len(c.text)), Digest: digest.SHA256.Of([]byte(c.text)), Modified: c.modified}
}

// A model is a tree in memory.
type model struct {
	files    map[replica.Name]content
	receipts map[replica.Name]replica.Receipt
	folds    bool
	hashed   int
}

func newModel() *model {
	return &model{files: map[replica.Name]content{}, receipts: map[replica.Name]replica.Receipt{}}
}

func (m *model) clone() *model {
	return &model{files: maps.Clone(m.files), receipts: maps.Clone(m.receipts)}
}

func (m *model) Receipts() iter.Seq2[replica.Receipt, error] {
	return func(yield func(replica.Receipt, error) bool) {
		for _, name := range slices.Sorted(maps.Keys(m.receipts)) {
			if !yield(m.receipts[name], nil) {
				return
			}
		}
	}
}

func (m *model) Look(name replica.Name) replica.Local {
	c, exists := m.files[name]
	return replica.Local{Exists: exists, Size: int64(len(c.text)), Modified: c.modified}
}

func (m *model) Hash(name replica.Name, algorithm digest.Algorithm) digest.Digest {
	m.hashed++
	return algorithm.Of([]byte(m.files[name].text))
}

func (m *model) Folds() bool { return m.folds }

// An upstream is what a survey finds.
type upstream struct {
	files      map[replica.Name]content
	digests    bool
	incomplete bool
}

func (u upstream) survey(t *replica.Terms) *replica.Survey {
	s := &replica.Survey{Covers: t.Selects, Incomplete: u.incomplete}
	for name, c := range u.files {
		f := replica.File{Receipt: c.receipt(name)}
		if u.digests {
			f.Modified = time.Time{}
		} else {
			f.Digest = digest.Digest{}
		}
		if t.Selects(name) {
			s.Add(f)
		}
	}
	return s
}

// changesOf gives all that a plan does, in the order of a run.
func changesOf(plan *replica.Plan, t *replica.Terms, u upstream) (changes []replica.Change) {
	all := func(list *replica.List, act replica.Act) {
		for f := range list.All {
			changes = append(changes, replica.Change{Act: act, Receipt: f.Receipt})
		}
	}
	all(&plan.Notes, replica.Note)
	for f := range plan.Fetch.All {
		changes = append(changes, plan.Change(u.files[f.Name].receipt(f.Name), digest.Digest{}))
	}
	all(&plan.Retire, replica.Note)
	all(&plan.Forget, replica.Forget)
	if t.Obsolete.Removes() {
		all(&plan.Remove, replica.Remove)
	}
	return changes
}

func (m *model) apply(c replica.Change, u upstream) {
	switch m.receipts[c.Name] = c.Receipt; c.Act {
	case replica.Create, replica.Replace:
		m.files[c.Name] = u.files[c.Name]
	case replica.Note:
		if c.Standing == replica.Written {
			m.files[c.Name] = content{m.files[c.Name].text, c.Modified}
		}
	case replica.Remove:
		delete(m.files, c.Name)
		delete(m.receipts, c.Name)
	case replica.Forget:
		delete(m.receipts, c.Name)
	}
}

type fataler interface{ Fatal(args ...any) }

func (m *model) plan(t fataler, now time.Time, terms *replica.Terms, u upstream) *replica.Plan {
	plan, err := replica.Draw(now, terms, u.survey(terms), m)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func (m *model) sync(t fataler, now time.Time, terms *replica.Terms, u upstream) *replica.Plan {
	plan := m.plan(t, now, terms, u)
	for _, c := range changesOf(plan, terms, u) {
		m.apply(c, u)
	}
	return plan
}

func namesOf(list *replica.List) (names []string) {
	for f := range list.All {
		names = append(names, string(f.Name))
	}
	return names
}

func refusedIn(list *replica.List) (names []string) {
	for _, r := range list.Refusals {
		names = append(names, string(r.Name))
	}
	return names
}
