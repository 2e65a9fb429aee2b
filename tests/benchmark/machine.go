package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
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
	m = &machine{bench: b, contender: c, apt: client{filepath.Join(c.dir, "client")}, update: failed, fetch: failed}
	if err := m.apt.create(c.uri, c.aptConf, b.scenario.Work, b.job); err != nil {
		return nil, err
	}
	m.download, err = b.downloadCommand(c, m.apt)
	return m, err
}

// turnTo gives the machine another job, for the same installed system.
func (m *machine) turnTo(j *job) (err error) {
	own := *m.bench
	own.job = j
	m.bench = &own
	m.download, err = own.downloadCommand(m.contender, m.apt)
	return err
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
	if m.fetch = m.time(ctx, m.download...); m.fetch != failed {
		m.fetch = m.bench.judge(m.contender.name, m.fetch, m.apt.verify(m.bench.job, m.bench.corpus))
	}
}

// time gives a command's seconds, or failed.
func (m *machine) time(ctx context.Context, args ...string) float64 {
	_, seconds, err := m.bench.clock(ctx, slices.Concat(m.apt.env(), m.contender.env), slices.Concat(m.contender.wrapper, args))
	m.spent += seconds
	return m.bench.judge(m.contender.name, seconds, err)
}
