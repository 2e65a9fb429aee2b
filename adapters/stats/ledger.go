package stats

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxEntries bounds memory, as clients choose origins. Debian and Ubuntu list about a thousand mirrors.
	maxEntries = 8192
	maxName    = 253 // the longest host name
)

// A ledger keeps sums under names that come from outside.
type ledger[T any] struct {
	entries  map[string]*T
	overflow T // takes what there is no room for, and is never listed
}

func (l *ledger[T]) entry(name string) *T {
	name = name[:min(len(name), maxName)]
	if found := l.entries[name]; found != nil {
		return found
	}
	if len(l.entries) == maxEntries {
		return &l.overflow
	}
	if l.entries == nil {
		l.entries = map[string]*T{}
	}
	added := new(T)
	l.entries[strings.Clone(name)] = added // a part of a long string would keep all of it
	return added
}

// list gives the entries in the order of their names, which it escapes so that a terminal takes them as text.
func (l *ledger[T]) list(setName func(*T, string)) []T {
	list := []T{}
	for _, name := range slices.Sorted(maps.Keys(l.entries)) {
		entry, quoted := *l.entries[name], strconv.QuoteToASCII(name)
		setName(&entry, quoted[1:len(quoted)-1])
		list = append(list, entry)
	}
	return list
}

// hostOf drops a mirror's path, where some vendors put a token: reports get pasted into public places.
func hostOf(mirror string) string {
	if _, rest, found := strings.Cut(mirror, "://"); found {
		mirror = rest
	}
	host, _, _ := strings.Cut(mirror, "/")
	return host
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// first sorts list, and gives the n items with the lowest rank.
func first[T any](list []T, n int, rank func(T) float64) []T {
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(rank(a), rank(b)) })
	return list[:min(n, len(list))]
}
