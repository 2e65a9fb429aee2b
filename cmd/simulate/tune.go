package main

import (
	"aptriever/domain/tuning"
)

type sweepCommand struct {
	common
	Constant string   `required:"" help:"Its name in domain/tuning"`
	Values   []string `required:"" help:"The values to try"`
}

func (c *sweepCommand) Run() error {
	makers, k, err := c.load()
	if err != nil {
		return err
	}
	field, err := constantOf(k, c.Constant)
	if err != nil {
		return err
	}
	printf("%-16s %7s %7s %7s %7s %7s  %s\n", c.Constant, "cost", "median", "90 %", "99 %", "wasted", "worst")
	for _, value := range c.Values {
		if err := field.parse(value); err != nil {
			return err
		}
		s := surveyOf(makers, k, c.Runs, false)
		at, worst := s.spread(toIdeal), s.sorted(toIdeal)[len(s)-1]
		printf("%-16s %7.4f %7.3f %7.3f %7.3f %7.4f  %.2f %s\n", value, s.cost(), at[0], at[1], at[2], s.spread(wasted)[0], at[3], worst.name)
	}
	return nil
}

type searchCommand struct {
	common
	Constants []string `required:"" help:"Their names in domain/tuning"`
	Rounds    int      `default:"2" help:"Passes over the constants, each with a finer step"`
}

// gain is the least that a search takes for better, and not for noise.
const gain = 0.002

// Run moves one constant at a time, for as long as that lowers the cost.
func (c *searchCommand) Run() error {
	makers, k, err := c.load()
	if err != nil {
		return err
	}
	cost := func(k *tuning.Constants) float64 { return surveyOf(makers, k, c.Runs, false).cost() }
	best := cost(k)
	printf("cost %.4f\n", best)
	for round := range c.Rounds {
		for _, name := range c.Constants {
			field, err := constantOf(k, name)
			if err != nil {
				return err
			}
			best = descend(field, 1+0.6/float64(round+1), best, func() float64 { return cost(k) })
			printf("cost %.4f with %s = %v\n", best, name, field.Interface())
		}
	}
	return nil
}

func descend(field constant, step, best float64, cost func() float64) float64 {
	for _, factor := range []float64{step, 1 / step} {
		for improved := false; ; improved = true {
			before := field.number()
			field.setNumber(before * factor)
			if now := cost(); now < best*(1-gain) {
				best = now
				continue
			}
			if field.setNumber(before); improved {
				return best
			}
			break
		}
	}
	return best
}
