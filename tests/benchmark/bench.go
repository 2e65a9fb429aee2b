package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

// A bench measures contenders in one scenario. A contender that fails is a result;
// an error means that the bench itself broke.
type bench struct {
	opts     *options
	scenario *scenario.Scenario
	job      *job
	corpus   *corpus
	trials   []string // none: the contenders race
	world    *world.World
	dir      string
}

func (b *bench) run(ctx context.Context) (out outcome, err error) {
	switch {
	case b.opts.script != "":
		err = b.runScript(ctx)
	case b.trials != nil:
		out.Figures, err = b.runTrials(ctx)
	default:
		out.Results, err = compare(b.opts.contenders, b.opts.runs, func(name string, round int) (result, error) {
			return b.measure(ctx, name, round)
		})
	}
	return out, err
}

// measure times one contender, from an empty cache.
func (b *bench) measure(ctx context.Context, name string, round int) (result, error) {
	c := b.contender(name, filepath.Join(b.dir, fmt.Sprintf("%s-%d", name, round)))
	d, err := b.start(ctx, c)
	if err != nil {
		return result{}, err
	}
	r, err := b.timeMachines(ctx, c)
	r.CPU, r.RSS = d.stop()
	return r, errors.Join(err, ctx.Err(), c.emptyCache())
}

// start begins a run.
func (b *bench) start(ctx context.Context, c contender) (daemon, error) {
	b.world.Reset()
	return startDaemon(ctx, c)
}

func (b *bench) timeMachines(ctx context.Context, c contender) (result, error) {
	first, err := b.timeMachine(ctx, c, (*machine).updateAndFetch)
	r := result{Name: c.name, Update: first.update, Fetch: first.fetch, spent: first.spent, MB: b.world.Traffic().ReceivedMB}
	for _, load := range b.world.Loads() {
		r.Requests, r.Peak = r.Requests+load.Requests, max(r.Peak, load.Peak)
	}
	if err != nil || !c.caches || r.failed() {
		return r, err
	}
	second, err := b.timeMachine(ctx, c, (*machine).updateAndFetch)
	r.Warm, r.WarmMB = second.spent, b.world.Traffic().ReceivedMB-r.MB
	if second.fetch == failed {
		r.Warm = failed
	}
	return r, err
}

// clock runs a command at the site, within the scenario's limit.
func (b *bench) clock(ctx context.Context, env, args []string) (out string, seconds float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, scenario.Milliseconds(b.scenario.LimitSec*1000))
	defer cancel()
	cmd := command(ctx, args...)
	cmd.Env = env
	began := time.Now()
	out, err = output(cmd)
	return out, time.Since(began).Seconds(), err
}

// judge gives a contender's seconds, or failed if its work went wrong, which it logs.
func (b *bench) judge(name string, seconds float64, err error) float64 {
	if err != nil {
		log.Printf("%s: %s, after %.0f s: %v", b.scenario.Name, name, seconds, err)
		return failed
	}
	return seconds
}

// runScript runs the -exec script at the site, with the first contender started.
func (b *bench) runScript(ctx context.Context) error {
	c := b.contender(b.opts.contenders[0], b.dir)
	m, err := b.newMachine(c)
	if err != nil {
		return err
	}
	d, err := b.start(ctx, c)
	if err != nil {
		return err
	}
	defer d.stop()
	cmd := command(ctx, "bash", "-ec", b.opts.script)
	cmd.Env = slices.Concat(m.apt.env(), c.env, []string{"RUN=" + b.dir, "ARCHIVE=" + b.corpus.file(""), "URI=" + c.uri})
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("script: %w", err)
	}
	return nil
}
