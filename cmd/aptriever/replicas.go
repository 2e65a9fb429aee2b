package main

import (
	"context"
	"log/slog"

	"aptriever/adapters/decompress"
	"aptriever/adapters/disktree"
	"aptriever/adapters/httpmirror"
	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/app/replicate"
	"aptriever/domain/config"
	"aptriever/domain/replica"
	"aptriever/ports"
)

// provideRunner gives each run its own connections, under the process's cap on downloads.
func provideRunner(c *config.Config, shared *httpmirror.Upstream, log *slog.Logger) replicate.Runner {
	return func(ctx context.Context, job replicate.Job) *replica.Report {
		folder, err := disktree.Open(job.Dir, modeFor(job), job.Identity())
		if err != nil {
			return replica.Refused(job.Kind, err)
		}
		upstream := shared.Apart(job.MaxRate)
		report := runIn(ctx, c.For(&job.Replica, folder.Scratch()), folder, upstream, job, log)
		upstream.Close()
		if err := folder.Close(); err != nil {
			report.Fail("", err, true)
		}
		return report
	}
}

func runIn(
	ctx context.Context, c *config.Config, folder *disktree.Folder, upstream *httpmirror.Upstream, job replicate.Job, log *slog.Logger,
) *replica.Report {
	parts, closeParts, err := buildRun(c, log, upstream, folder)
	if err != nil {
		return replica.Refused(job.Kind, err)
	}
	defer closeParts()
	return parts.Run(ctx, job)
}

func modeFor(job replicate.Job) disktree.Mode {
	switch {
	case job.DryRun:
		return disktree.Reading
	case job.Kind == replica.Files:
		return disktree.Visiting
	}
	return disktree.Writing
}

func provideReplicas(keeping replicate.Keeping, state stateBook) *replicate.Replicas {
	keeping.State, keeping.NewView = state.Book, disktree.NewView
	return replicate.Keep(keeping)
}

func provideRun(engine *fetch.Engine, archives *archive.Registry, state stateBook, folder ports.Folder) replicate.Parts {
	return replicate.Parts{Engine: engine, Archives: archives, State: state.Book, Decompress: decompress.Open, Folder: folder}
}
