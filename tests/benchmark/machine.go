package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// A machine is a new client at the site, which gets its files from one contender.
type machine struct {
	bench     *bench
	contender contender
	apt       client
	download  []string // the command that gets the job's packages
	timing
}

// A timing is one machine's seconds. Only spent counts commands that failed.
type timing struct{ update, fetch, spent float64 }

// whole is the update and the fetch together.
func (t timing) whole() float64 {
	if t.fetch == failed {
		return failed
	}
	return t.update + t.fetch
}

func (b *bench) newMachine(c contender) (m *machine, err error) {
	m = &machine{bench: b, contender: c, apt: client{filepath.Join(c.dir, "client")}, timing: timing{update: failed, fetch: failed}}
	if err := m.apt.create(c.uri, c.aptConf, b.scenario.Work, b.job); err != nil {
		return nil, err
	}
	m.download, err = b.downloadCommand(c, m.apt)
	return m, err
}

// timeMachine lets a new machine do some work, and removes it.
func (b *bench) timeMachine(ctx context.Context, c contender, work func(*machine, context.Context)) (timing, error) {
	m, err := b.newMachine(c)
	if err != nil {
		return timing{}, err
	}
	work(m, ctx)
	return m.timing, os.RemoveAll(m.apt.dir)
}

func (m *machine) updateAndFetch(ctx context.Context) {
	m.runUpdate(ctx)
	m.runFetch(ctx)
}

func (m *machine) runUpdate(ctx context.Context) { m.update = m.time(ctx, "apt-get", "update") }

func (m *machine) runFetch(ctx context.Context) {
	if m.update == failed {
		return
	}
	seconds := m.time(ctx, m.download...)
	if seconds != failed && m.succeeded(m.apt.verify(m.bench.job, m.bench.corpus)) {
		m.fetch = seconds
	}
}

// time gives a command's seconds, or failed.
func (m *machine) time(ctx context.Context, args ...string) float64 {
	ctx, cancel := context.WithTimeout(ctx, scenario.Milliseconds(m.bench.scenario.LimitSec*1000))
	defer cancel()
	cmd := command(ctx, slices.Concat(m.contender.wrapper, args)...)
	cmd.Env = slices.Concat(m.apt.env(), m.contender.env)
	began := time.Now()
	out, err := cmd.CombinedOutput()
	seconds := time.Since(began).Seconds()
	m.spent += seconds
	if err != nil {
		m.succeeded(fmt.Errorf("%w after %.0f s: %s", err, seconds, tail(out, 300)))
		return failed
	}
	return seconds
}

func (m *machine) succeeded(err error) bool {
	if err != nil {
		log.Printf("%s: %s: %v", m.bench.scenario.Name, m.contender.name, err)
	}
	return err == nil
}
