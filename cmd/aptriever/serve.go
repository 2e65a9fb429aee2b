package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"aptriever/adapters/owner"
	"aptriever/domain/config"
)

type serveCommand struct {
	configFlag
	Quiet bool `short:"q" help:"Print only errors"`
	kong.Plugins
}

func (*serveCommand) Help() string {
	return "Serves apt as a mirror and as a proxy until it is interrupted. It needs no configuration.\n\n  aptriever serve --listen :3143"
}

func (c *serveCommand) Run(ctx context.Context) error {
	cfg, err := c.settings()
	if err != nil {
		return err
	}
	// SIGUSR1 would end a process that is not ready for it.
	epochs := make(chan os.Signal, 1)
	signal.Notify(epochs, syscall.SIGUSR1)
	log := newLog()
	d, err := startDaemon(ctx, cfg, log)
	if err != nil {
		return err
	}
	if !c.Quiet {
		d.greet(os.Stdout)
	}
	withdraw := d.announce(log)
	d.work(ctx, epochs)
	return d.drain(withdraw)
}

// settings makes root the service's user only if it has the service's file: else it may need root for a low port.
func (c *serveCommand) settings() (config.Config, error) {
	cfg, err := c.load(overridesOf(c.Plugins[0]))
	if err != nil || c.file() != systemConfig {
		return cfg, err
	}
	return cfg, owner.Become(cfg.CacheDir, cfg.StateDir)
}

// work returns when the daemon begins to stop.
func (d *daemon) work(ctx context.Context, epochs <-chan os.Signal) {
	for {
		select {
		case <-epochs:
			d.Archives.NewEpoch()
		case <-ctx.Done():
			return
		case <-d.stopped:
			return
		}
	}
}

// drain waits for the daemon's end, unless the user insists. That loses no more than a crash does.
func (d *daemon) drain(withdraw func()) error {
	again := make(chan os.Signal, 1)
	signal.Notify(again, os.Interrupt)
	withdraw()
	select {
	case <-again:
		return exitStatus(128 + syscall.SIGINT)
	case <-d.stopped:
		return d.Stop()
	}
}
