package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
)

// keptEvents is the most bytes of events that a daemon keeps.
const keptEvents = 320_000_000

// commands works on what a daemon has left after one machine's job, and then on folders of packages.
func (s *study) commands(ctx context.Context) (figures []figure) {
	c := s.enter(aptriever, aptriever)
	s.during(ctx, c, func(daemon) {
		s.work(ctx, c, (*machine).updateAndFetch)
		purge := s.timeCommand(ctx, c, reports(choreCounts{removed: 1}), "purge", "--json", scenario.Debian, s.job.Debs[0].Path)
		figures = append(figures, alone("purge of a package", purge))
	})
	return slices.Concat(figures,
		[]figure{alone("check", s.timeCommand(ctx, c, nil, "check")), s.mirrors(ctx, c), s.stats(ctx, c)},
		s.upkeep(ctx, c, rig.Packages("small", s.sized(10_000), 20_000)),
		s.upkeep(ctx, c, rig.Packages("large", 4, s.sized(100_000_000))))
}

// alone is a time with nothing to compare it to.
func alone(what string, seconds float64) figure {
	return figure{What: what, Value: seconds * 1000, Unit: "ms", Limit: unpromised}.unless(seconds == failed)
}

// timeCommand gives the seconds of a command with the contender's configuration, or failed. Any verify gets its output.
func (s *study) timeCommand(ctx context.Context, c contender, verify func([]byte) error, args ...string) float64 {
	unix.Sync()
	out, seconds, err := s.clock(ctx, append(environment(c.dir), c.env...),
		slices.Concat([]string{s.opts.bin}, args, []string{"--config", c.path(aptrieverFile)}))
	if err == nil && verify != nil {
		err = verify([]byte(out))
	}
	s.check(ctx.Err())
	return s.judge(args[0], seconds, err)
}

func (s *study) mirrors(ctx context.Context, c contender) figure {
	return alone("mirrors", s.timeCommand(ctx, c, func(out []byte) error {
		if !bytes.Contains(out, []byte(mirrorURL(s.scenario, s.scenario.Best))) {
			return errors.New("the best mirror is not shown")
		}
		return nil
	}, "mirrors"))
}

// stats reads the daemon's own events, many times over.
func (s *study) stats(ctx context.Context, c contender) figure {
	events, err := os.ReadFile(c.path("events.jsonl"))
	events = bytes.Repeat(events, s.sized(keptEvents)/max(1, len(events)))
	s.check(err, os.WriteFile(c.path("events.jsonl"), events, 0o644))
	lines := bytes.Count(events, []byte("\n"))
	return alone(fmt.Sprintf("stats of %d events, %d MB", lines, len(events)/1e6), s.timeCommand(ctx, c, func(out []byte) error {
		var report struct{ Events int }
		err := json.Unmarshal(out, &report)
		return errors.Join(err, expect("events", report.Events, lines))
	}, "stats", "--json"))
}

// upkeep imports packages into an empty cache, verifies them and cleans. All read from the page cache.
func (s *study) upkeep(ctx context.Context, c contender, packages []rig.Package) []figure {
	dir, n := filepath.Join(s.dir, "packages"), len(packages)
	for _, p := range packages {
		s.check(writeFile(filepath.Join(dir, p.Name+"_1.0_amd64.deb"), string(p.Deb())))
	}
	hashing := s.timeHashing(ctx, dir)
	imported := s.timeCommand(ctx, c, reports(choreCounts{added: n}), "import", "--json", dir)
	imported = s.judge("import", imported, verifyStore(c, s.sumsOf(dir)))
	verified := s.timeCommand(ctx, c, reports(choreCounts{kept: n}), "verify", "--json")
	cleaned := s.timeCommand(ctx, c, reports(choreCounts{removed: n}), "clean", "--json")
	cleaned = s.judge("clean", cleaned, verifyStore(c, nil))
	s.check(os.RemoveAll(dir))
	of := fmt.Sprintf(" of %d files of %d kB", n, packages[0].Size/1000)
	return []figure{
		timed("import"+of, imported, hashing, "sha256sum", unpromised),
		timed("verify"+of, verified, hashing, "sha256sum", unpromised),
		alone("clean"+of, cleaned),
	}
}

func (s *study) timeHashing(ctx context.Context, dir string) float64 {
	unix.Sync()
	_, seconds, err := s.clock(ctx, environment(dir), []string{"find", dir, "-type", "f", "-exec", "sha256sum", "{}", "+"})
	return s.judge("sha256sum", seconds, err)
}

// choreCounts are the files that a command on the store has dealt with.
type choreCounts struct{ added, kept, removed int }

// reports checks such a command's JSON.
func reports(want choreCounts) func([]byte) error {
	return func(out []byte) error {
		var got struct{ Added, Kept, Removed struct{ Files int } }
		err := json.Unmarshal(out, &got)
		return errors.Join(err, expect("added", got.Added.Files, want.added),
			expect("kept", got.Kept.Files, want.kept), expect("removed", got.Removed.Files, want.removed))
	}
}

// verifyStore checks that the contender's store holds these files and no others, under whatever names.
func verifyStore(c contender, want sums) error {
	got, err := sumsOf(c.path("cache/v1/blobs"))
	if err == nil && !slices.Equal(slices.Sorted(maps.Values(got)), slices.Sorted(maps.Values(want))) {
		err = fmt.Errorf("the store's %d files are not the %d that it should have", len(got), len(want))
	}
	return err
}
