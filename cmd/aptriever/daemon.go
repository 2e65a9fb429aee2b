package main

import (
	"context"
	"log/slog"
	"net/netip"
	"sync"

	"aptriever/adapters/httpfront"
	"aptriever/adapters/pages"
	"aptriever/app/archive"
	"aptriever/app/keeper"
	"aptriever/app/replicate"
	"aptriever/app/serve"
	"aptriever/domain/config"
)

// daemonParts are what Wire builds for a daemon.
type daemonParts struct {
	Config   *config.Config
	Front    *httpfront.Front
	Server   *serve.Server
	Archives *archive.Registry
	Keeper   *keeper.Keeper
	Replicas *replicate.Replicas
}

// A daemon serves clients until it is stopped, or its context ends.
type daemon struct {
	daemonParts
	cancel  context.CancelFunc
	stopped chan struct{}
	err     error
}

func startDaemon(ctx context.Context, cfg config.Config, log *slog.Logger) (*daemon, error) {
	parts, closeParts, err := buildDaemon(&cfg, log)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	d := &daemon{daemonParts: parts, cancel: cancel, stopped: make(chan struct{})}
	go func() {
		defer close(d.stopped)
		defer closeParts()
		var chores sync.WaitGroup
		defer chores.Wait()
		defer cancel()
		chores.Go(func() { d.Keeper.Run(ctx, d.Archives.Listed, d.Archives.Tidy) })
		chores.Go(func() { d.Replicas.Poll(ctx) })
		chores.Go(func() { returnMemory(ctx) })
		d.err = d.Front.Serve(ctx, d.Server, pages.New(d.Server))
	}()
	return d, nil
}

// Addrs gives the addresses that the daemon listens on.
func (d *daemon) Addrs() []netip.AddrPort { return d.Front.Addrs() }

// Stop lets the answers under way end, and saves what has been learned.
func (d *daemon) Stop() error {
	d.cancel()
	<-d.stopped
	return d.err
}
