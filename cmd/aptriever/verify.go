package main

import (
	"context"

	"aptriever/app/upkeep"
)

type verifyCommand struct{ choreFlags }

func (*verifyCommand) Help() string {
	return "Reads the whole cache. A wrong file is removed, and fetched again when a client wants it. " +
		"A daemon may be running. Exits with 2 if a file had to be skipped.\n\n  sudo aptriever verify"
}

func (c *verifyCommand) Run(ctx context.Context) error {
	report, err := c.work("Verifying", func(chores *upkeep.Chores) *upkeep.Report { return chores.Verify(ctx) })
	if err != nil {
		return err
	}
	wrong := "none wrong."
	if report.Removed.Files > 0 {
		wrong = "removed " + filesOf(report.Removed) + " found wrong."
	}
	return c.finish(ctx, report, "Found "+filesOf(report.Kept)+" right, and "+wrong)
}
