package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	plannedSuite = "planned"
	plannedFiles = 1_000_000
)

// A planningCost is seconds and peak MiB, or failed.
type planningCost struct{ seconds, mebibytes float64 }

func (s *study) planning(ctx context.Context) []figure {
	few, many := s.sized(plannedFiles/10), s.sized(plannedFiles)
	small, large := s.planReplica(ctx, few), s.planReplica(ctx, many)
	memory := func(files int, cost planningCost) figure {
		return figure{What: fmt.Sprintf("peak memory, planning %d files", files), Value: cost.mebibytes, Unit: "MiB", Limit: 300}
	}
	return []figure{
		timed(fmt.Sprintf("planning %d files", many), large.seconds, small.seconds, fmt.Sprint(few, " files"), 12),
		memory(few, small), memory(many, large),
	}
}

// planReplica has the index on loopback. GNU time reads the memory, as a child of this process would count that of its parent.
func (s *study) planReplica(ctx context.Context, files int) planningCost {
	suite := suiteOf(plannedSuite, nil)
	suite.Filler = files
	s.offer(suite)
	debug.FreeOSMemory() // now, and not while the clock runs
	mirror, peak := s.enter(local, local), filepath.Join(s.dir, "peak")
	dryRun := s.aptSync(aptriever, plannedSuite, mirror.uri)
	dryRun.args = append(dryRun.args, "--dry-run")
	measured := dryRun
	measured.args = slices.Concat([]string{"time", "--format=%M", "--output=" + peak}, dryRun.args)
	cost := planningCost{failed, failed}
	s.during(ctx, mirror, func(daemon) {
		if seconds := s.copyAlone(ctx, measured, s.planVerifier(ctx, dryRun, files)).seconds; seconds != failed {
			var kib float64
			s.check(readJSON(peak, &kib))
			cost = planningCost{seconds, kib / 1024}
		}
	})
	s.discard(dryRun)
	return cost
}

// planVerifier repeats a dry run to read its plan, which a quiet one does not print.
func (s *study) planVerifier(ctx context.Context, dryRun copier, packages int) verifier {
	return func(dir string) error {
		if _, err := os.Stat(filepath.Join(dir, "dists")); err == nil {
			return errors.New("a dry run has published")
		}
		args := slices.Clone(dryRun.args)
		args[slices.Index(args, "--quiet")] = "--json"
		out, _, err := s.clock(ctx, environment(dryRun.home), args)
		if err != nil {
			return err
		}
		var plan struct{ Files []struct{ Name string } }
		if err := json.Unmarshal([]byte(out), &plan); err != nil {
			return err
		}
		debs := slices.DeleteFunc(plan.Files, func(f struct{ Name string }) bool { return !strings.HasSuffix(f.Name, ".deb") })
		return expect("packages planned", len(debs), packages)
	}
}
