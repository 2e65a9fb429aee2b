// Command simulate runs aptriever's own machines in modelled worlds, to tune them and to find their faults.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/sim"
)

var cli struct {
	Run    runCommand    `cmd:"" help:"Run worlds, and show each"`
	Survey surveyCommand `cmd:"" help:"Run many worlds, and show the spread and the worst"`
	Sweep  sweepCommand  `cmd:"" help:"Survey with each of some values of a constant"`
	Search searchCommand `cmd:"" help:"Look for better values of some constants"`
}

func main() {
	command := kong.Parse(&cli, kong.Name("simulate"), kong.Description(
		"A world is a scenario's name or file, KIND:SEED, or KIND:FIRST-LAST. The kinds are ordinary, rough, satellite and crowd."))
	command.FatalIfErrorf(command.Run())
}

// common is what every command takes.
type common struct {
	Worlds []string          `arg:"" help:"Worlds to run"`
	Runs   int               `default:"1" help:"Runs in each world, of which the last counts: 2 gives it scores"`
	Set    map[string]string `placeholder:"NAME=VALUE" help:"Change a constant"`
}

// A maker makes a world when it is its turn, so that a survey holds only a few.
type maker func() *sim.World

func (c *common) makers() (makers []maker, err error) {
	for _, name := range c.Worlds {
		more, err := makersOf(name)
		if err != nil {
			return nil, err
		}
		makers = append(makers, more...)
	}
	return makers, nil
}

func makersOf(name string) (makers []maker, err error) {
	kind, seeds, drawn := strings.Cut(name, ":")
	if !drawn {
		s, err := scenario.Load(name)
		if err != nil {
			return nil, err
		}
		w, err := sim.FromScenario(s)
		return []maker{func() *sim.World { return w }}, err
	}
	from, to, ranged := strings.Cut(seeds, "-")
	if !ranged {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 64)
	last, lastErr := strconv.ParseUint(to, 10, 64)
	if firstErr != nil || lastErr != nil || last < first || last-first >= 1e7 || !slices.Contains(sim.Kinds(), sim.Kind(kind)) {
		return nil, fmt.Errorf("%q is not KIND:SEED or KIND:FIRST-LAST, with up to ten million seeds and a kind of %v", name, sim.Kinds())
	}
	for i := range last - first + 1 {
		makers = append(makers, func() *sim.World { return sim.Draw(sim.Kind(kind), first+i) })
	}
	return makers, nil
}

func printf(format string, args ...any) { fmt.Fprintf(os.Stdout, format, args...) }
