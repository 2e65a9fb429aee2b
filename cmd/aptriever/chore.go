package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize/english"

	"aptriever/adapters/progress"
	"aptriever/app/upkeep"
)

// incomplete is the exit status of a chore that has skipped something.
const incomplete = 2

// choreFlags are those of the commands that work on the store.
type choreFlags struct {
	configFlag
	outputFlags
}

// finish prints a chore's report, and gives its outcome.
func (f choreFlags) finish(ctx context.Context, report *upkeep.Report, summary string) error {
	if err := f.print(report, summary+"\n"); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return listSkipped(report)
}

// work runs a chore, with a bar if it has a title.
func (f choreFlags) work(title string, chore func(*upkeep.Chores) *upkeep.Report) (*upkeep.Report, error) {
	cfg, err := f.loadAsOwner()
	if err != nil {
		return nil, err
	}
	cfg.Offline, cfg.EventsPath = true, ""
	bar := progress.New(title, title != "" && !f.Quiet)
	defer bar.Close()
	chores, closeChores, err := buildChores(&cfg, newLog(), bar)
	if err != nil {
		return nil, err
	}
	defer closeChores()
	return chore(chores), nil
}

func listSkipped(report *upkeep.Report) error {
	for _, reason := range report.Reasons {
		fmt.Fprintln(os.Stderr, "aptriever: skipped", printable(reason))
	}
	if more := report.Skipped - len(report.Reasons); more > 0 {
		fmt.Fprintf(os.Stderr, "aptriever: skipped %d more\n", more)
	}
	if report.Skipped > 0 {
		return exitStatus(incomplete)
	}
	return nil
}

func filesOf(count upkeep.Count) string {
	return fmt.Sprintf("%s (%s)", english.Plural(int(count.Files), "file", ""), byteCount(count.Bytes))
}
