package main

import (
	"context"

	"aptriever/app/upkeep"
)

type cleanCommand struct{ choreFlags }

func (*cleanCommand) Help() string {
	return "Removes every cached file, and nothing that aptriever did not write. What is known of mirrors and releases stays. " +
		"A daemon may be running. Exits with 2 if a file had to be skipped.\n\n  sudo aptriever clean"
}

func (c *cleanCommand) Run(ctx context.Context) error {
	report, err := c.work("Cleaning", func(chores *upkeep.Chores) *upkeep.Report { return chores.Clean(ctx) })
	if err != nil {
		return err
	}
	return c.finish(ctx, report, "Removed "+filesOf(report.Removed)+".")
}
