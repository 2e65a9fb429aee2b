package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A copier is a command that copies files from the mirrors, with no apt and no daemon.
type copier struct {
	name string
	home string // has the copy, and whatever the program learns
	into string // the copy
	args []string
}

// newCopier describes a command, in whose arguments "@" stands for the folder of the copy.
func (s *study) newCopier(name string, args ...string) copier {
	c := copier{name: name, home: filepath.Join(s.dir, strings.ReplaceAll(name, " ", "-"))}
	c.into = filepath.Join(c.home, "copy")
	for _, arg := range args {
		c.args = append(c.args, strings.ReplaceAll(arg, "@", c.into))
	}
	return c
}

// ourCopier describes one of aptriever's commands.
func (s *study) ourCopier(name, subcommand string, urls []string, more ...string) copier {
	return s.newCopier(name, slices.Concat([]string{s.opts.bin, subcommand, "--quiet"}, urls, more)...)
}

// A verifier checks a copy.
type verifier func(dir string) error

// timeCopy gives the seconds of one run, or failed. Several may run at once.
func (s *study) timeCopy(ctx context.Context, c copier, verify verifier) float64 {
	if err := os.MkdirAll(c.home, 0o755); err != nil {
		return s.judge(c.name, 0, err)
	}
	_, seconds, err := s.clock(ctx, append(environment(c.home), s.opts.env...), c.args)
	if err == nil {
		err = verify(c.into)
	}
	return s.judge(c.name, seconds, err)
}

// copyAlone gives a run the wire and the disk to itself.
func (s *study) copyAlone(ctx context.Context, c copier, verify verifier) effort {
	s.world.Reset()
	unix.Sync()
	seconds := s.timeCopy(ctx, c, verify)
	s.check(ctx.Err())
	return effort{seconds, s.world.Traffic().ReceivedMB}
}

// copyEfforts are those of a first run, and of a second with nothing changed.
type copyEfforts struct{ cold, unchanged effort }

func (s *study) copyTwice(ctx context.Context, c copier, verify verifier) copyEfforts {
	defer s.discard(c)
	return copyEfforts{s.copyAlone(ctx, c, verify), s.copyAlone(ctx, c, verify)}
}

func (s *study) discard(c copier) { s.check(os.RemoveAll(c.home)) }
