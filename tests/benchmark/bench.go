package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// A bench measures contenders in one scenario. A contender that fails is a result;
// an error means that the bench itself broke.
type bench struct {
	opts     *options
	scenario *scenario.Scenario
	job      *job
	network  *network
	dir      string
}

// measure times one contender, from an empty cache.
func (b *bench) measure(ctx context.Context, name string, round int) (result, error) {
	dir := filepath.Join(b.dir, fmt.Sprintf("%s-%d", name, round))
	c := b.contender(name, dir)
	b.network.reset()
	d, err := startDaemon(ctx, b.network, c)
	if err != nil {
		return result{}, err
	}
	r, err := b.timeMachines(ctx, c)
	r.CPU, r.RSS = d.stop()
	return r, errors.Join(err, ctx.Err(), os.RemoveAll(filepath.Join(dir, "cache")))
}

func (b *bench) timeMachines(ctx context.Context, c contender) (result, error) {
	first, err := b.timeMachine(ctx, c, "first")
	r := result{Name: c.name, Update: first.update, Fetch: first.fetch, spent: first.spent}
	r.MB = b.network.wire.receivedMB()
	r.Requests, r.Peak = b.network.takeCounts()
	if err != nil || !c.caches || r.failed() {
		return r, err
	}
	second, err := b.timeMachine(ctx, c, "second")
	r.Warm, r.WarmMB = second.spent, b.network.wire.receivedMB()-r.MB
	if second.fetch == failed {
		r.Warm = failed
	}
	return r, err
}

// A timing is one machine's seconds. Only spent counts commands that failed.
type timing struct{ update, fetch, spent float64 }

// timeMachine times a new machine's update and its download.
func (b *bench) timeMachine(ctx context.Context, c contender, name string) (timing, error) {
	t := timing{update: failed, fetch: failed}
	apt, err := b.newClient(c, name)
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(apt.dir)
	download, err := b.downloadCommand(c, apt)
	if err != nil {
		return t, err
	}
	update, err := b.timeCommand(ctx, apt, "apt-get", "update")
	t.spent = update
	if !b.succeeded(c, err) {
		return t, nil
	}
	t.update = update
	fetch, err := b.timeCommand(ctx, apt, download...)
	t.spent += fetch
	if b.succeeded(c, err) && b.succeeded(c, apt.verify(b.job, b.opts.corpus)) {
		t.fetch = fetch
	}
	return t, nil
}

func (b *bench) succeeded(c contender, err error) bool {
	if err != nil {
		log.Printf("%s: %s: %v", b.scenario.Name, c.name, err)
	}
	return err == nil
}

func (b *bench) timeCommand(ctx context.Context, apt client, args ...string) (seconds float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, scenario.Milliseconds(b.scenario.LimitSec*1000))
	defer cancel()
	cmd := b.network.command(ctx, args...)
	cmd.Env = apt.env()
	began := time.Now()
	out, err := cmd.CombinedOutput()
	seconds = time.Since(began).Seconds()
	if err != nil {
		return seconds, fmt.Errorf("%w after %.0f s: %s", err, seconds, tail(out, 300))
	}
	return seconds, nil
}

func (b *bench) newClient(c contender, name string) (client, error) {
	apt := client{dir: filepath.Join(c.dir, name)}
	return apt, apt.create(c.uri, c.aptConf, b.scenario.Work, b.job.Status)
}

// runScript runs the -exec script at the site, with the first contender started.
func (b *bench) runScript(ctx context.Context) error {
	c := b.contender(b.opts.contenders[0], b.dir)
	apt, err := b.newClient(c, "client")
	if err != nil {
		return err
	}
	d, err := startDaemon(ctx, b.network, c)
	if err != nil {
		return err
	}
	defer d.stop()
	cmd := b.network.command(ctx, "bash", "-ec", b.opts.script)
	cmd.Env = append(apt.env(), "RUN="+b.dir, "ARCHIVE="+b.opts.corpus.file(""), "URI="+c.uri)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("script: %w", err)
	}
	return nil
}
