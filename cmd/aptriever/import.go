package main

import (
	"context"
	"os"

	"aptriever/adapters/owner"
	"aptriever/app/upkeep"
)

type importCommand struct {
	choreFlags
	Dir string `arg:"" type:"existingdir" help:"A folder that has packages, at any depth"`
}

func (*importCommand) Help() string {
	return "Copies packages from apt's or apt-cacher-ng's cache, and leaves that as it is. Each is served once an index lists its digest. " +
		"A daemon may be running. Exits with 2 if a file had to be skipped.\n\n  sudo aptriever import /var/cache/apt-cacher-ng"
}

func (c *importCommand) Run(ctx context.Context) error {
	tree := owner.AsCaller(os.DirFS(c.Dir))
	report, err := c.work("Importing", func(chores *upkeep.Chores) *upkeep.Report { return chores.Import(ctx, tree) })
	if err != nil {
		return err
	}
	summary := "Imported " + filesOf(report.Added) + "."
	if report.Kept.Files > 0 {
		summary += " The cache had " + filesOf(report.Kept) + " already."
	}
	return c.finish(ctx, report, summary)
}
