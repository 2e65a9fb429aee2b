package main

import (
	"strings"
	"testing"
)

// compareTimes runs a comparison in which each contender's fetches take the given seconds.
func compareTimes(t *testing.T, seconds map[string][3]float64) report {
	t.Helper()
	var names []string
	for _, name := range contenderNames {
		if _, ok := seconds[name]; ok {
			names = append(names, name)
		}
	}
	results, err := compare(names, 3, func(name string, round int) (result, error) {
		fetch := seconds[name][round]
		return result{Name: name, Fetch: fetch, spent: max(fetch, 1)}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return report{Scenario: "test", Results: results}
}

func TestMedianIsShownUnlessARunFailed(t *testing.T) {
	r := compareTimes(t, map[string][3]float64{best: {9, 5, 7}, aria2: {3, failed, 4}})
	if got := r.result(best); got.Fetch != 7 || got.passed() != "3/3" {
		t.Errorf("best: %+v", got)
	}
	if got := r.result(aria2); got.Fetch != failed || got.passed() != "2/3" {
		t.Errorf("aria2: %+v", got)
	}
}

func TestOnlyHopelessContendersAreNotRepeated(t *testing.T) {
	for _, c := range []struct {
		theirs, ours float64
		runs         int
	}{{31, 6, 1}, {31, 7, 3}, {29, 1, 3}, {100, failed, 3}} {
		r := compareTimes(t, map[string][3]float64{acng: {c.theirs, 1, 1}, aptriever: {c.ours, 1, 1}})
		if got := r.result(acng).Runs; got != c.runs || strings.Contains(r.notRepeated(), acng) != (c.runs == 1) {
			t.Errorf("%v s against %v s: %d runs, note %q", c.theirs, c.ours, got, r.notRepeated())
		}
	}
}

func TestMarkdownRatios(t *testing.T) {
	got := markdown([]report{{Scenario: "small", Wire: 1, Results: []result{
		{Name: local, Update: 1.5, Fetch: 0.5, Runs: 3},
		{Name: best, Update: 2, Fetch: 8, MB: 100, Runs: 3},
		{Name: nginx, Update: 2, Fetch: 6, Runs: 3},
		{Name: aria2, Update: 2, Fetch: failed, Runs: 3, Failures: 3},
		{Name: aptriever, Update: 2.1, Fetch: 2, Warm: 2.2, MB: 103, RSS: 40, Runs: 3},
	}}})
	const want = "| `small` | 4.00× | peer fails | - | 3.00× | 2.00× | 0.25× | 1.05× | 1.10× | +3.0 % | 40.00 | 3/3 |\n"
	if !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant the row\n%s", got, want)
	}
}
