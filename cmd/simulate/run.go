package main

import (
	"errors"
	"os"

	"aptriever/tests/sim"
)

var errViolated = errors.New("something that must always hold did not")

type runCommand struct {
	common
	SVG string `name:"svg" placeholder:"FILE" help:"Draw the last world's fetch"`
}

func (c *runCommand) Run() error {
	makers, k, err := c.load()
	if err != nil {
		return err
	}
	printf("%-22s %7s %7s %7s %8s %8s %8s %8s %7s\n", "world", "Mbit", "mirrors", "MB", "update", "fetch", "ideal", "direct", "wasted")
	for i, draw := range makers {
		w := draw()
		r := sim.Run(w, k, c.Runs)
		printf("%-22s %7.4g %7d %7.1f %8.2f %8.2f %8.2f %8.2f %6.1f%%\n", w.Name, w.Link.Mbit, len(w.Mirrors), float64(w.Bytes())/1e6,
			r.Update.Seconds(), (r.Fetch + sim.AptStart).Seconds(), (sim.Ideal(w, r.Began) + sim.AptStart).Seconds(),
			(sim.BestDirect(w, r.Began) + sim.AptStart).Seconds(), 100*float64(r.Wasted)/float64(w.Bytes()))
		for _, trouble := range troubles(r) {
			printf("  %s\n", trouble)
			err = errViolated
		}
		if c.SVG != "" && i == len(makers)-1 {
			err = errors.Join(err, os.WriteFile(c.SVG, drawRun(w, r), 0o600))
		}
	}
	return err
}

// troubles gives what went wrong in a run. Every world has an honest mirror, so a failed file counts.
func troubles(r *sim.Result) []string {
	const most = 3
	all := r.Violations
	for _, failure := range r.Failures {
		all = append(all, "failed: "+failure.Error())
	}
	return all[:min(len(all), most)]
}
