package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aptriever/tests/benchmark/scenario"
)

// A plan is what runs in one closed network: some trials, or else a race of the contenders.
type plan struct {
	scenario *scenario.Scenario
	trials   []string
	patient  bool // it runs beside the others
}

// planScenarios has the contenders race. A world may run its trials instead.
func planScenarios(names []string, worldTrials bool) (plans []plan, err error) {
	for _, name := range names {
		s, err := scenario.Load(name)
		if err != nil {
			return nil, err
		}
		more := []plan{{scenario: s}}
		if s.World != nil && worldTrials {
			if more, err = planTrials(zeroGroup, []string{name}); err != nil {
				return nil, err
			}
		}
		plans = append(plans, more...)
	}
	return plans, nil
}

// planTrials puts the trials in each of the scenarios, or with none in their own.
func planTrials(names string, scenarios []string) (plans []plan, err error) {
	chosen, err := chooseTrials(strings.Split(names, ","))
	if err != nil {
		return nil, err
	}
	if len(scenarios) == 0 {
		return groupTrials(chosen)
	}
	var moved []trial
	for _, name := range scenarios {
		for _, t := range chosen {
			t.scenario = name
			moved = append(moved, t)
		}
	}
	return groupTrials(moved)
}

func chooseTrials(names []string) (chosen []trial, err error) {
	for _, name := range names {
		if !slices.ContainsFunc(trials, func(t trial) bool { return t.answersTo(name) }) {
			return nil, fmt.Errorf("no trial %q: there are%s", name, trialHelp())
		}
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return !slices.ContainsFunc(names, t.answersTo) }), nil
}

// groupTrials lets neighbours share a network, and so their baselines.
func groupTrials(chosen []trial) (plans []plan, err error) {
	for i, t := range chosen {
		if i == 0 || !t.sharesNetworkWith(chosen[i-1]) {
			s, err := scenario.Load(t.scenario)
			if err != nil {
				return nil, err
			}
			plans = append(plans, plan{scenario: s, patient: t.patient()})
		}
		last := &plans[len(plans)-1]
		if t.group == zeroGroup && last.scenario.World == nil {
			return nil, fmt.Errorf("the trial %s needs a scenario with a world", t.name)
		}
		last.trials = append(last.trials, t.name)
	}
	return plans, nil
}

// prepare puts what the plan needs in the corpus, and gives its scenario's job.
func (p plan) prepare(ctx context.Context, c *corpus) (*job, error) {
	for _, name := range p.trials {
		if prepare, needed := preparations[name]; needed {
			if err := prepare(c, ctx); err != nil {
				return nil, err
			}
		}
	}
	return c.prepare(ctx, p.scenario.Work)
}
