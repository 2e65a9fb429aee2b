package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

const (
	minbaseFlag = "--variant=minbase"
	includeFlag = "--include=ca-certificates,curl"
)

func debootstrapArgs(flags, dir, uri string) []string {
	return slices.Concat([]string{"debootstrap", "--arch=amd64", "--keyring=" + world.DebianKeyring},
		strings.Fields(flags), []string{corpusSuites[0], filepath.Join(dir, "target"), uri})
}

// bootstrapping gives the trial of debootstrap with some flags.
func bootstrapping(flags string) func(*study, context.Context) []figure {
	return func(s *study, ctx context.Context) []figure {
		floor, peer, ours := s.bootstrap(ctx, local, flags), s.bootstrap(ctx, acng, flags), s.bootstrap(ctx, aptriever, flags)
		what := strings.TrimSpace("cold debootstrap " + flags)
		return []figure{
			timed(what, ours.seconds, floor.seconds, localMirror, 1.25),
			timed(what, ours.seconds, peer.seconds, "apt-cacher-ng", 1.0/2),
			weighed("bytes of "+what, ours, peer, "apt-cacher-ng", 1.1),
		}
	}
}

func (s *study) bootstrap(ctx context.Context, name, flags string) effort {
	c := s.enter(name, name)
	if c.aptConf == proxyConf {
		c.wrapper = []string{"env", "http_proxy=" + daemonURL}
	}
	return s.cost(ctx, c, func() float64 {
		return s.work(ctx, c, func(m *machine, ctx context.Context) {
			m.fetch = m.time(ctx, debootstrapArgs("--download-only "+flags, m.apt.dir, c.uri)...)
		}).fetch
	})
}

// prepareBootstraps asks debootstrap itself what it takes, as it chooses other alternatives than apt.
func (c *corpus) prepareBootstraps(ctx context.Context) error {
	if err := c.prepareIndexes(ctx); err != nil {
		return err
	}
	return c.once("bootstraps", func() error {
		apt, err := c.scratchApt(ctx, scenario.Work{Lean: true})
		defer os.RemoveAll(apt.dir)
		if err != nil {
			return err
		}
		return c.fetchBootstrap(ctx, apt)
	})
}

// fetchBootstrap fetches the largest of the systems, which holds the others.
func (c *corpus) fetchBootstrap(ctx context.Context, apt client) error {
	args := debootstrapArgs("--print-debs "+includeFlag, apt.dir, "file://"+c.file(""))
	names, err := output(exec.CommandContext(ctx, args[0], args[1:]...))
	if err != nil {
		return err
	}
	debs, err := c.wantedDebs(ctx, apt, append([]string{"download"}, strings.Fields(names)...))
	if err != nil {
		return err
	}
	return c.fetchMissing(ctx, debs)
}
