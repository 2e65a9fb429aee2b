package space_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aptriever/domain/space"
)

func TestLimit(t *testing.T) {
	laptop := space.Policy{Keep: true, MaxPercent: 5, HighWater: 80}
	for name, c := range map[string]struct {
		policy       space.Policy
		others, want int64
		squeezed     bool
	}{
		"its share of an empty disk":       {laptop, 0, 500, false},
		"what others leave under the mark": {laptop, 7700, 300, false},
		"one percent is no squeeze":        {laptop, 7900, 100, false},
		"less is":                          {laptop, 7901, 99, true},
		"others past the mark":             {laptop, 9000, 0, true},
		"bytes override the percentage":    {space.Policy{Keep: true, MaxBytes: 2000, MaxPercent: 5, HighWater: 80}, 0, 2000, false},
		"nothing is kept":                  {space.Policy{MaxPercent: 5, HighWater: 80}, 9000, 0, false},
	} {
		const size, used = 10_000, 50
		limit, squeezed := c.policy.Limit(space.Disk{Size: size, Free: size - used - c.others}, used)
		if limit != c.want || squeezed != c.squeezed {
			t.Errorf("%s: got %d, %t, want %d, %t", name, limit, squeezed, c.want, c.squeezed)
		}
	}
}

func TestReadingAheadIsBounded(t *testing.T) {
	var spool space.Policy
	if got := spool.Ahead(space.Disk{Size: 1 << 40, Free: 1 << 39}, 0); got != 256<<20 {
		t.Errorf("a spool holds %d bytes", got)
	}
	if got := spool.Ahead(space.Disk{Size: 1 << 40, Free: 900}, 100); got != 500 {
		t.Errorf("a nearly full disk holds %d bytes", got)
	}
}

func TestEvictionStartsPastTheLimitAndLeavesHeadroom(t *testing.T) {
	if at, past := space.Excess(1000, 1000), space.Excess(1001, 1000); at != 0 || past != 51 {
		t.Errorf("%d bytes go at the limit and %d past it", at, past)
	}
}

func TestVictimsAreTheUnlistedThenTheOldestAndNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		eviction := space.Eviction[int]{Bytes: rapid.Int64Range(0, 1000).Draw(t, "bytes")}
		var all []space.Candidate[int]
		for _, second := range rapid.Permutation([]int{1, 2, 3, 4, 5, 6, 7, 8, 9}).Draw(t, "order") {
			c := space.Candidate[int]{Key: second, Size: rapid.Int64Range(1, 200).Draw(t, "size"), Used: time.Unix(int64(second), 0)}
			if c.Listed = rapid.Bool().Draw(t, "listed"); c.Listed {
				c.Key += 100
			}
			all = append(all, c)
			eviction.Consider(c)
		}
		slices.SortFunc(all, func(a, b space.Candidate[int]) int { return cmp.Compare(a.Key, b.Key) })
		n := 0
		for freed := int64(0); n < len(all) && freed < eviction.Bytes; n++ {
			freed += all[n].Size
		}
		if got := eviction.Victims(); !slices.Equal(got, all[:n]) {
			t.Fatalf("got %v, want %v", got, all[:n])
		}
	})
}

func TestOneEvictionRemembersAHundredThousandFiles(t *testing.T) {
	eviction := space.Eviction[int]{Bytes: 1 << 40}
	for i := range 100_001 {
		eviction.Consider(space.Candidate[int]{Key: i, Size: 1})
	}
	if got := len(eviction.Victims()); got != 100_000 {
		t.Errorf("it has %d victims", got)
	}
}
