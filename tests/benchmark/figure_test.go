package main

import "testing"

func TestVerdicts(t *testing.T) {
	for want, figures := range map[string][]figure{
		"met":       {timed("", 5, 10, "theirs", 0.5), {Value: 0, Limit: 0}, {Value: 3, Limit: 2, AtLeast: true}},
		"MISSED":    {timed("", 6, 10, "theirs", 0.5), {Value: 1, Limit: 0}, {Value: 1, Limit: 2, AtLeast: true}},
		failedCell:  {timed("", failed, 10, "theirs", 0.5), timed("", 5, failed, "theirs", 0.5)},
		missingCell: {timed("", 50, 10, "theirs", unpromised)},
	} {
		for _, f := range figures {
			if got := f.verdict(); got != want {
				t.Errorf("%+v: got %s, want %s", f, got, want)
			}
		}
	}
}

func TestTypicalHidesNoFailure(t *testing.T) {
	round := func(seconds, flaky, trapped float64) []figure {
		return []figure{{Value: seconds, Limit: 9}, {Value: flaky, Limit: 9}, {Value: trapped, Limit: 0}}
	}
	got := typical([][]figure{round(3, 1, 0), round(1, failed, 0), round(2, 1, 4)})
	if got[0].Value != 2 || got[1].Value != failed || got[2].Value != 4 {
		t.Errorf("got %+v", got)
	}
}
