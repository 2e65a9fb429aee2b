package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// A figure is a promise, as a trial measured it.
type figure struct {
	Trial    string  `json:"trial"`
	What     string  `json:"what"`
	Value    float64 `json:"value"` // or failed
	Unit     string  `json:"unit"`
	Baseline float64 `json:"baseline,omitempty"` // in the same unit
	Against  string  `json:"against,omitempty"`  // what the baseline is
	Limit    float64 `json:"limit"`              // the most that keeps the promise: of the ratio, if there is a baseline
	AtLeast  bool    `json:"at_least,omitempty"` // the limit is the least instead
	Note     string  `json:"note,omitempty"`
}

// unpromised is the limit of a figure that is shown only to explain another.
const unpromised = -1

// timed compares seconds.
func timed(what string, value, baseline float64, against string, limit float64) figure {
	return figure{What: what, Value: value, Unit: "s", Baseline: baseline, Against: against, Limit: limit}
}

// weighed compares the megabytes that crossed the link. Those of a run that failed say nothing.
func weighed(what string, ours, theirs effort, against string, limit float64) figure {
	f := figure{What: what, Value: ours.mb, Unit: "MB", Baseline: theirs.mb, Against: against, Limit: limit}
	return f.unless(ours.seconds == failed || theirs.seconds == failed)
}

// unless marks a figure as failed if the work that it describes did.
func (f figure) unless(broke bool) figure {
	if broke {
		f.Value = failed
	}
	return f
}

func (f figure) failed() bool { return f.Value == failed || f.Baseline == failed }

// score is what the limit applies to.
func (f figure) score() float64 {
	if f.Against == "" {
		return f.Value
	}
	return f.Value / f.Baseline
}

func (f figure) verdict() string {
	switch {
	case f.failed():
		return failedCell
	case f.Limit == unpromised:
		return missingCell
	case f.AtLeast && f.score() < f.Limit, !f.AtLeast && f.score() > f.Limit:
		return "MISSED"
	}
	return "met"
}

var figureColumns = []string{"trial", "figure", "measured", "baseline", "ratio", "limit", "verdict", "note"}

func (f figure) cells() []string {
	baseline, share, limit := missingCell, missingCell, f.amount(f.Limit)
	if f.Against != "" {
		baseline, share, limit = f.amount(f.Baseline)+", "+f.Against, ratio(f.Value, f.Baseline), ratio(f.Limit, 1)
	}
	switch {
	case f.Limit == unpromised:
		limit = missingCell
	case f.AtLeast:
		limit = "≥ " + limit
	default:
		limit = "≤ " + limit
	}
	return []string{f.Trial, f.What, f.amount(f.Value), baseline, share, limit, f.verdict(), f.Note}
}

func (f figure) amount(value float64) string {
	switch {
	case value == failed:
		return failedCell
	case value == float64(int(value)) || value >= 1000:
		return strconv.Itoa(int(value)) + " " + f.Unit
	}
	return fmt.Sprintf("%.2f %s", value, f.Unit)
}

// typical picks each figure's median round, unless one failed or broke a limit of zero: a median must not hide that.
func typical(rounds [][]figure) []figure {
	chosen := make([]figure, len(rounds[0]))
	for i := range chosen {
		var all []figure
		for _, round := range rounds {
			all = append(all, round[i])
		}
		slices.SortFunc(all, func(a, b figure) int { return cmp.Compare(a.score(), b.score()) })
		chosen[i] = all[len(all)/2]
		if bad := slices.IndexFunc(all, func(f figure) bool { return f.failed() || f.Limit == 0 && f.Value > 0 }); bad >= 0 {
			chosen[i] = all[bad]
		}
	}
	return chosen
}
