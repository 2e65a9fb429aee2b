package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A trial measures some figures. It begins with nothing learned, so it can run alone.
type trial struct {
	group, name, scenario string
	run                   func(*study, context.Context) []figure
}

// The groups that are treated apart.
const (
	zeroGroup = "zero" // needs a world
	slowGroup = "slow" // is patient
)

const treeTrial = "tree"

// trials has the traps last in their world, so that their count covers all that ran. Those that
// fill the cores come late, when the slow ones have parsed their indexes.
var trials = []trial{
	{zeroGroup, "first", "world", (*study).first},
	{zeroGroup, "run", "world", (*study).firstByRun},
	{zeroGroup, "restart", "world", (*study).restart},
	{zeroGroup, "move", "world", (*study).move},
	{zeroGroup, "providers", "world", (*study).providers},
	{zeroGroup, "sweep", "world", (*study).sweep},
	{zeroGroup, "idle", "world", (*study).idle},
	{zeroGroup, "fresh", "world", (*study).fresh},
	{zeroGroup, "pooled", "world", (*study).pooled},
	{zeroGroup, "traps", "world", (*study).traps},

	{"origin", "http", "single", (*study).originByHTTP},
	{"origin", "https", "single", (*study).originByHTTPS},
	{"origin", "closing", "single", (*study).closingOrigin},
	{"origin", "redirecting", "single", (*study).redirectingOrigin},

	{"prefetch", "apk", "far", (*study).apk},
	{"prefetch", "yield", "far", (*study).yield},
	{"prefetch", "later", "far", (*study).laterUpdate},
	{"prefetch", "warm", "far", (*study).keepWarm},
	{"prefetch", "debootstrap", "bootstrap", bootstrapping("")},
	{"prefetch", "minbase", "bootstrap", bootstrapping(minbaseFlag)},
	{"prefetch", "include", "bootstrap", bootstrapping(includeFlag)},

	{"hits", "wrk", "single", (*study).hits},
	{"hits", "million", "single", (*study).million},

	{"wide", "ways", "campus", (*study).ways},
	{"wide", "commands", "campus", (*study).commands},

	{"replicas", "replica", "fibre", (*study).replica},
	{"replicas", "get", "fibre", (*study).get},
	{"replicas", "plan", "fibre", (*study).planning},
	{"replicas", treeTrial, "single", (*study).tree},

	{slowGroup, "polar", "polar", (*study).polar},
	{slowGroup, "unchanged", "polar", (*study).unchanged},
	{slowGroup, "resume", "polar", (*study).resume},
	{slowGroup, "frugal", "polar", (*study).frugal},
	{slowGroup, "lossy", "polar-lossy", (*study).lossy},
	{slowGroup, "trickle", "trickle", (*study).trickle},
}

// preparations are what some trials need in the corpus, besides their scenario's packages.
var preparations = map[string]func(*corpus, context.Context) error{
	"debootstrap": (*corpus).prepareBootstraps,
	"minbase":     (*corpus).prepareBootstraps,
	"include":     (*corpus).prepareBootstraps,
	"million":     (*corpus).prepareCrowdedStore,
	"ways":        (*corpus).prepareSmallJob,
}

func (t trial) answersTo(name string) bool { return name == t.name || name == t.group || name == "all" }

// patient reports whether the trial waits for minutes on next to no CPU, and so runs beside all others.
func (t trial) patient() bool { return t.group == slowGroup || t.name == treeTrial }

func (t trial) sharesNetworkWith(other trial) bool {
	return t.scenario == other.scenario && !t.patient() && !other.patient()
}

func trialHelp() (help string) {
	for i, t := range trials {
		if i == 0 || trials[i-1].group != t.group {
			help += "\n  " + t.group + ":"
		}
		help += " " + t.name
	}
	return help
}

// runTrials measures the chosen figures.
func (b *bench) runTrials(ctx context.Context) ([]figure, error) {
	rounds := make([][]figure, b.opts.runs)
	for round := range rounds {
		baselines := map[string]timing{}
		for _, t := range trials {
			if !slices.Contains(b.trials, t.name) {
				continue
			}
			figures, err := b.runTrial(ctx, t, round, baselines)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.name, err)
			}
			rounds[round] = append(rounds[round], figures...)
		}
	}
	return typical(rounds), nil
}

// runTrial shows its figures at once, as the table comes only after minutes.
func (b *bench) runTrial(ctx context.Context, t trial, round int, baselines map[string]timing) ([]figure, error) {
	s := &study{bench: *b, baselines: baselines}
	s.dir = filepath.Join(b.dir, fmt.Sprintf("%s-%d", t.name, round))
	s.arrange(ctx, b.scenario)
	began := time.Now()
	figures := t.run(s, ctx)
	if s.err != nil {
		return nil, s.err
	}
	for i := range figures {
		figures[i].Trial = t.name
		log.Print(strings.Join(figures[i].cells(), " | "))
	}
	log.Printf("%s took %.0f s", t.name, time.Since(began).Seconds())
	return figures, nil
}
