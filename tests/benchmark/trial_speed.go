package main

import (
	"context"
	"fmt"

	"aptriever/tests/benchmark/scenario"
)

const (
	bestTwelve = "the best twelve configured, with scores"

	// providerMbit is low enough that two cores can fill two such links.
	providerMbit = 150
)

func (s *study) first(ctx context.Context) []figure { return s.firstRun(ctx, aptrieverZero, "") }

func (s *study) firstByRun(ctx context.Context) []figure {
	return s.firstRun(ctx, aptrieverRun, ", by aptriever run")
}

func (s *study) firstRun(ctx context.Context, name, how string) []figure {
	seed, single := s.direct(ctx, stock, (*machine).runUpdate), s.direct(ctx, best, (*machine).updateAndFetch)
	ours := s.once(ctx, s.enter(name, name), (*machine).updateAndFetch)
	return []figure{
		timed("first update"+how, ours.update, seed.update, "the seed alone", 1.1),
		timed("first download"+how, ours.fetch, single.fetch, bestMirror, 1.0/2),
	}
}

// direct times apt by itself, once a round.
func (s *study) direct(ctx context.Context, name string, f func(*machine, context.Context)) timing {
	if _, known := s.baselines[name]; !known {
		s.baselines[name] = s.once(ctx, s.enter(name, name), f)
	}
	return s.baselines[name]
}

func (s *study) restart(ctx context.Context) []figure {
	configured := s.withScores(ctx, s.enter(aptrieverProxy, "twelve"))
	ours := s.withScores(ctx, s.enter(aptrieverZero, "zero"))
	return []figure{timed("download after a restart", ours, configured, bestTwelve, 1.15)}
}

// move restarts the daemon for each run, which is what empties its cache.
func (s *study) move(ctx context.Context) (figures []figure) {
	c := s.enter(aptrieverZero, "zero")
	s.learn(ctx, c)
	abroad := *s.scenario.World
	abroad.Site = abroad.Elsewhere
	s.arrange(ctx, s.scenario.In(abroad))
	configured := s.withScores(ctx, s.enter(aptrieverProxy, "twelve"))
	for run, limit := range []float64{unpromised, unpromised, 1.15} {
		what := fmt.Sprintf("download %d after moving to %s", run+1, abroad.Site)
		figures = append(figures, timed(what, s.learn(ctx, c).fetch, configured, bestTwelve, limit))
	}
	return figures
}

func (s *study) providers(ctx context.Context) []figure {
	fetch := func(providers int) float64 {
		s.rearrange(ctx, func(to *scenario.Scenario) { to.Link.Mbit, to.Link.Providers = providerMbit, providers })
		return s.withScores(ctx, s.enter(aptrieverZero, fmt.Sprint(providers)))
	}
	one, two := fetch(1), fetch(2)
	return []figure{timed(fmt.Sprintf("download by two providers of %d Mbit", providerMbit), two, one, "by one", 1/1.7)}
}
