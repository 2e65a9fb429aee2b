package predict

import (
	"cmp"
	"slices"
	"strings"

	"aptriever/domain/route"
)

const (
	// unusedBytes is how much more may be guessed for apk than it has used.
	unusedBytes = 16 << 20
	// requestCost is what a guess costs a mirror apart from its bytes, in bytes.
	requestCost = 32 << 10
	// voters is as many targets as it takes to tell the likely from the rare.
	voters = 256
)

// An Oracle follows one client that asks for one package at a time.
type Oracle struct {
	*graph
	taken   map[int]bool // asked for, or installed already
	guessed map[int]bool
	unused  int64 // bytes guessed, less twice those of them that were asked for

	// Worth is the size of a file that is worth fetching ahead if it is certain to be wanted. Less likely ones must be that much smaller.
	Worth int64

	rank    Rank    // down to which debootstrap is taken to want everything; Optional: nothing is known
	users   [][]int // for each package, those that need it
	targets []int   // the packages that need all that apk has asked for lately
}

// NewOracle makes an oracle for a client that has these indexes.
func NewOracle(shelves ...Shelf) *Oracle {
	return &Oracle{graph: newGraph(shelves), taken: map[int]bool{}, guessed: map[int]bool{}}
}

// Next takes a request, and gives the files to fetch for it that were not given before, in order.
func (o *Oracle) Next(p route.Path) (files []route.Path) {
	i, known := o.find(p)
	if !known || o.taken[i] && !o.guessed[i] {
		return nil
	}
	if o.guessed[i] && !o.taken[i] {
		o.unused -= 2 * o.packages[i].Size
	}
	o.taken[i] = true
	guess, limit := o.forDebootstrap, int64(1<<62)
	if strings.HasSuffix(string(p), ".apk") {
		guess, limit = o.forApk, unusedBytes
	}
	for _, j := range guess(i) {
		if !o.taken[j] && !o.guessed[j] && !o.packages[j].Skipped && o.unused+o.packages[j].Size <= limit {
			o.guessed[j], files = true, append(files, o.path(j))
			o.unused += o.packages[j].Size
		}
	}
	return files
}

// forDebootstrap guesses for a client that fetches a base system in the order of the alphabet. It is one
// if it has passed over next to nothing required, and wants the important too if it has passed over none of those.
func (o *Oracle) forDebootstrap(i int) []int {
	const passedOver = 2
	switch p := o.packages[i]; {
	case o.rank == Optional && p.Rank > Optional && o.missedBefore(p.Name, Required) <= passedOver:
		o.rank = Required
	case o.rank == Required && p.Rank == Important && !o.guessed[i] && o.missedBefore(p.Name, Important) == 0:
		o.rank = Important
	case o.rank == Optional || o.guessed[i]:
		return nil
	}
	wanted := []int{i}
	for j, p := range o.packages {
		if p.Rank >= o.rank || p.Name == "apt" {
			wanted = append(wanted, j)
		}
	}
	wanted = reach(wanted, o.needs)
	slices.SortFunc(wanted, func(a, b int) int { return cmp.Compare(o.packages[a].Name, o.packages[b].Name) })
	return wanted
}

func (o *Oracle) missedBefore(name string, rank Rank) (missed int) {
	for i, p := range o.packages {
		if p.Rank == rank && p.Name < name && !o.taken[i] {
			missed++
		}
	}
	return missed
}

// forApk guesses for a client that fetches a package after all that it needs. Its target is among the
// packages that need all that it has asked for lately, so what most of those need is likely to follow.
func (o *Oracle) forApk(i int) []int {
	for _, installed := range reach([]int{i}, o.needs) {
		o.taken[installed] = true
	}
	above := slices.DeleteFunc(reach([]int{i}, o.neededBy), func(j int) bool { return o.taken[j] })
	if len(above) == 0 {
		o.targets = nil
		return nil
	}
	slices.Sort(above)
	if o.targets = slices.DeleteFunc(o.targets, func(j int) bool {
		_, found := slices.BinarySearch(above, j)
		return !found
	}); len(o.targets) == 0 {
		o.targets = above
	}
	return o.likely()
}

// likely gives what the targets need: what most of them do, and what is small for its chance. The likeliest comes first.
func (o *Oracle) likely() (likely []int) {
	votes, cast := map[int]int64{}, int64(0)
	for i := 0; i < len(o.targets); i += len(o.targets)/voters + 1 {
		cast++
		for _, j := range reach(o.targets[i:i+1], o.needs) {
			if votes[j]++; votes[j] == 1 {
				likely = append(likely, j)
			}
		}
	}
	slices.SortStableFunc(likely, func(a, b int) int { return cmp.Compare(votes[b], votes[a]) })
	return slices.DeleteFunc(likely, func(j int) bool {
		return 2*votes[j] < cast && (o.packages[j].Size+requestCost)*cast > o.Worth*votes[j]
	})
}

func (o *Oracle) neededBy(i int) []int {
	if o.users == nil {
		o.users = make([][]int, len(o.packages))
		for user := range o.packages {
			for _, needed := range o.needs(user) {
				o.users[needed] = append(o.users[needed], user)
			}
		}
	}
	return o.users[i]
}
