// Package span does arithmetic on ranges of a file's bytes.
package span

import (
	"slices"
	"sort"
)

// A Span is the bytes from offset From up to, but not including, To.
type Span struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Len is the number of bytes.
func (s Span) Len() int64 { return max(0, s.To-s.From) }

// Empty reports whether s has no bytes.
func (s Span) Empty() bool { return s.To <= s.From }

// Within gives the part of s that lies in bounds.
func (s Span) Within(bounds Span) Span {
	return Span{max(s.From, bounds.From), min(s.To, bounds.To)}
}

// A Set is any collection of bytes, as sorted spans that are not empty and do not touch.
type Set []Span

// overlap gives the indexes of the spans that share bytes with s.
func (set Set) overlap(s Span) (first, end int) {
	first = sort.Search(len(set), func(i int) bool { return set[i].To > s.From })
	end = first
	for end < len(set) && set[end].From < s.To {
		end++
	}
	return first, end
}

// Add puts s into the set.
func (set *Set) Add(s Span) {
	if s.Empty() {
		return
	}
	first, end := set.overlap(Span{s.From - 1, s.To + 1})
	if first < end {
		s = Span{min(s.From, (*set)[first].From), max(s.To, (*set)[end-1].To)}
	}
	*set = slices.Replace(*set, first, end, s)
}

// Remove takes s out of the set.
func (set *Set) Remove(s Span) {
	first, end := set.overlap(s)
	if s.Empty() || first == end {
		return
	}
	rest := []Span{{(*set)[first].From, s.From}, {s.To, (*set)[end-1].To}}
	*set = slices.Replace(*set, first, end, slices.DeleteFunc(rest, Span.Empty)...)
}

// Missing gives the parts of s that are not in the set.
func (set Set) Missing(s Span) Set {
	var missing Set
	first, end := set.overlap(s)
	for _, have := range set[first:end] {
		missing.Add(Span{s.From, have.From})
		s.From = have.To
	}
	missing.Add(s)
	return missing
}

// Len is the number of bytes.
func (set Set) Len() (n int64) {
	for _, s := range set {
		n += s.Len()
	}
	return n
}

// Prefix is the number of bytes from offset 0 to the first gap.
func (set Set) Prefix() int64 {
	if len(set) == 0 || set[0].From > 0 {
		return 0
	}
	return set[0].To
}
