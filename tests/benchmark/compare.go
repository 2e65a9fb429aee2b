package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A contender this far behind in its first run is not repeated: noise cannot change the
// verdict, and such runs are most of the benchmark's time.
const (
	hopelessSeconds = 30
	hopelessFactor  = 5
)

// failed stands for the time of a command that failed or ran out of time.
const failed = -1

// A result is one contender's run. Times are in seconds; zero is not measured.
type result struct {
	Name     string  `json:"name"`
	Update   float64 `json:"update"`
	Fetch    float64 `json:"fetch"`
	Warm     float64 `json:"warm"` // update and fetch on a second machine
	MB       float64 `json:"mb"`   // over the access link, for the first machine
	WarmMB   float64 `json:"warm_mb"`
	Requests int     `json:"requests"`
	Peak     int     `json:"peak"` // the most requests that one mirror answered at once
	CPU      float64 `json:"cpu"`
	RSS      float64 `json:"rss"` // MiB

	Runs        int  `json:"runs"` // that this one was chosen from
	Failures    int  `json:"failures"`
	NotRepeated bool `json:"not_repeated,omitempty"`

	spent float64 // on the first machine, whether or not it succeeded
}

func (r result) failed() bool { return min(r.Update, r.Fetch, r.Warm) < 0 }

// compare runs the contenders in turn, so that a noisy moment hits them alike.
func compare(names []string, rounds int, measure func(name string, round int) (result, error)) ([]result, error) {
	all := map[string][]result{}
	for round := range rounds {
		for _, name := range names {
			if round > 0 && hopeless(all[name], all[aptriever]) {
				continue
			}
			r, err := measure(name, round)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			all[name] = append(all[name], r)
		}
	}
	chosen := make([]result, len(names))
	for i, name := range names {
		chosen[i] = representative(all[name])
		chosen[i].NotRepeated = len(all[name]) < rounds
	}
	return chosen, nil
}

func hopeless(theirs, ours []result) bool {
	if len(ours) == 0 || ours[0].failed() {
		return false
	}
	return theirs[0].spent > max(hopelessSeconds, hopelessFactor*ours[0].spent)
}

// representative picks the median run, unless one failed: a median must not hide that.
func representative(runs []result) result {
	slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(a.spent, b.spent) })
	chosen, failures := runs[len(runs)/2], 0
	for _, r := range runs {
		if r.failed() {
			chosen = r
			failures++
		}
	}
	chosen.Runs, chosen.Failures = len(runs), failures
	return chosen
}
