package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestTrialsArePlannedByScenario(t *testing.T) {
	for command, want := range map[string]string{
		"wrk,http,https":       "single[http https wrk]",
		"hits,later":           "far[later] single[wrk million]",
		"resume,polar,warm":    "far[warm] polar[polar]& polar[resume]&",
		"later,warm dsl small": "dsl[later warm] small[later warm]",
		"replicas":             "fibre[replica get plan] single[tree]&",
		"wrk,tree,wide":        "single[wrk] campus[ways commands] single[tree]&",
		"first far":            "the trial first needs a scenario with a world",
	} {
		args := strings.Fields(command)
		plans, err := planTrials(args[0], args[1:])
		var got []string
		for _, p := range plans {
			got = append(got, fmt.Sprintf("%s%v%s", p.scenario.Name, p.trials, map[bool]string{true: "&"}[p.patient]))
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestEveryTrialHasItsScenario(t *testing.T) {
	if _, err := planTrials("all", nil); err != nil {
		t.Error(err)
	}
}
