package main

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"aptriever/domain/tuning"
	"aptriever/tests/sim"
)

// An outcome is one world's part in a survey. Times are without apt's start, which would flatter the ratios.
type outcome struct {
	name            string
	toIdeal, toBest float64
	wasted          float64
	troubles        []string
}

type survey []outcome

// surveyOf runs worlds in parallel. Comparing with the best single mirror takes three more runs of each.
func surveyOf(makers []maker, k *tuning.Constants, runs int, direct bool) survey {
	outcomes := make(survey, len(makers))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, draw := range makers {
		group.Go(func() error {
			w := draw()
			r := sim.Run(w, k, runs)
			outcomes[i] = outcome{
				name: w.Name, toIdeal: r.Fetch.Seconds() / sim.Ideal(w, r.Began).Seconds(), wasted: float64(r.Wasted) / float64(w.Bytes()), troubles: troubles(r),
			}
			if direct {
				outcomes[i].toBest = r.Fetch.Seconds() / sim.BestDirect(w, r.Began).Seconds()
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	return outcomes
}

func toIdeal(o outcome) float64 { return o.toIdeal }
func toBest(o outcome) float64  { return o.toBest }
func wasted(o outcome) float64  { return o.wasted }

func (s survey) sorted(by func(outcome) float64) survey {
	return slices.SortedStableFunc(slices.Values(s), func(a, b outcome) int { return cmp.Compare(by(a), by(b)) })
}

// spread gives the median, the 90th and 99th percentile, and the worst.
func (s survey) spread(by func(outcome) float64) (at [4]float64) {
	sorted := s.sorted(by)
	for i, share := range [...]float64{0.5, 0.9, 0.99, 1} {
		at[i] = by(sorted[int(math.Ceil(share*float64(len(s))))-1])
	}
	return at
}

// cost is what a search lowers: the geometric mean of time over the ideal, with wasted bytes counted as time.
func (s survey) cost() float64 {
	var sum float64
	for _, o := range s {
		sum += math.Log(o.toIdeal*(1+o.wasted)) + float64(len(o.troubles))
	}
	return math.Exp(sum / float64(len(s)))
}

type surveyCommand struct {
	common
	Direct bool `help:"Compare with the best single mirror too"`
	Worst  int  `default:"5" help:"How many of the worst worlds to name"`
}

func (c *surveyCommand) Run() error {
	makers, k, err := c.load()
	if err != nil {
		return err
	}
	s := surveyOf(makers, k, c.Runs, c.Direct)
	printf("%d worlds, cost %.4f\n%-20s %7s %7s %7s %7s\n", len(s), s.cost(), "", "median", "90 %", "99 %", "worst")
	c.row(s, "time / ideal", toIdeal)
	if c.Direct {
		c.row(s, "time / best mirror", toBest)
	}
	c.row(s, "wasted / size", wasted)
	for _, o := range s {
		for _, trouble := range o.troubles {
			printf("%s: %s\n", o.name, trouble)
			err = errViolated
		}
	}
	return err
}

func (c *surveyCommand) row(s survey, title string, by func(outcome) float64) {
	at, sorted := s.spread(by), s.sorted(by)
	printf("%-20s %7.3f %7.3f %7.3f %7.3f ", title, at[0], at[1], at[2], at[3])
	for i := range min(c.Worst, len(s)) {
		printf(" %s", sorted[len(s)-1-i].name)
	}
	printf("\n")
}
