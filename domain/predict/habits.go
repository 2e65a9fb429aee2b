package predict

import (
	"maps"
	"slices"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/route"
)

const (
	// habitLife covers a machine that is updated monthly.
	habitLife = 30 * 24 * time.Hour
	// mostHabits bounds each kind. Past it new ones are not learned until old ones expire.
	mostHabits = 100_000
	// mostSiblings is more suites than a machine has from one host.
	mostSiblings = 32
)

// A Suite is a release path of an archive.
type Suite struct {
	Archive string     `json:"archive"`
	Path    route.Path `json:"path"`
}

func (s Suite) String() string { return s.Archive + " " + string(s.Path) }

// Habits is what clients have taken lately. The zero value is none.
type Habits struct {
	Updates  map[string]*update   `json:"updates,omitempty"`  // by client and first suite
	Indexes  map[string]*indexes  `json:"indexes,omitempty"`  // by suite
	Packages map[string]time.Time `json:"packages,omitempty"` // by archive and identity
}

type update struct {
	At       time.Time `json:"at"`
	Siblings []Suite   `json:"siblings"`
}

type indexes struct {
	At      time.Time     `json:"at"`
	Release digest.Digest `json:"release"`
	Names   []route.Path  `json:"names"`
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	if _, known := (*m)[key]; known || len(*m) < mostHabits {
		(*m)[key] = value
	}
}

// Begins notes that a client begins an update with a suite, and gives those that followed it last time.
func (h *Habits) Begins(now time.Time, client string, first Suite) (siblings []Suite) {
	key := client + " " + first.String()
	if last := h.Updates[key]; last != nil {
		siblings = last.Siblings
		*last = update{At: now}
	}
	return siblings
}

// GoesOn notes that a client which began with one suite has been given another.
func (h *Habits) GoesOn(now time.Time, client string, first, next Suite) {
	key := client + " " + first.String()
	u := h.Updates[key]
	if u == nil {
		u = &update{At: now}
		put(&h.Updates, key, u)
	}
	if len(u.Siblings) < mostSiblings && !slices.Contains(u.Siblings, next) {
		u.Siblings = append(u.Siblings, next)
	}
}

// Elected notes a suite's release. If that is new, it gives the indexes that were taken from the one before.
func (h *Habits) Elected(now time.Time, suite Suite, release digest.Digest) (taken []route.Path, renewed bool) {
	last := h.Indexes[suite.String()]
	if last != nil && last.Release == release {
		last.At = now
		return nil, false
	}
	if put(&h.Indexes, suite.String(), &indexes{At: now, Release: release}); last == nil {
		return nil, false
	}
	return last.Names, true
}

// TookIndex notes that a client has asked for a file that a suite's release lists.
func (h *Habits) TookIndex(suite Suite, name route.Path) {
	if i := h.Indexes[suite.String()]; i != nil && !slices.Contains(i.Names, name) {
		i.Names = append(i.Names, name)
	}
}

// TookPackage notes that a client has asked for a package.
func (h *Habits) TookPackage(now time.Time, archive string, p route.Path) {
	if id := Identity(p); id != "" {
		put(&h.Packages, archive+" "+id, now)
	}
}

// Warm gives the files on a shelf that are versions of packages which clients have taken.
func (h *Habits) Warm(archive string, shelf Shelf) (files []route.Path) {
	for _, p := range shelf.Packages {
		file := shelf.Root.Join(p.File)
		if _, taken := h.Packages[archive+" "+Identity(file)]; taken {
			files = append(files, file)
		}
	}
	return files
}

// Expire forgets what is old, and what a damaged record left empty.
func (h *Habits) Expire(now time.Time) {
	old := func(at time.Time) bool { return now.Sub(at) > habitLife }
	maps.DeleteFunc(h.Updates, func(_ string, u *update) bool { return u == nil || old(u.At) })
	maps.DeleteFunc(h.Indexes, func(_ string, i *indexes) bool { return i == nil || old(i.At) })
	maps.DeleteFunc(h.Packages, func(_ string, at time.Time) bool { return old(at) })
}
