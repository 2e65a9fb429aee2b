package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize/english"

	"aptriever/adapters/aptconf"
	"aptriever/adapters/subprocess"
	"aptriever/adapters/tomlconfig"
	"aptriever/domain/config"
	"aptriever/domain/status"
)

type runCommand struct {
	configFlag
	Daemon  string   `placeholder:"URL" help:"Use this daemon, and fail if it is away"`
	Quiet   bool     `short:"q" help:"Leave out the closing line"`
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments"`
}

func (*runCommand) Help() string {
	return "Uses the running daemon, or a private one for as long as the command takes. It edits no file, " +
		"and a proxy that apt already has becomes the parent.\n\n  aptriever run -- sudo apt-get upgrade"
}

// Validate implements kong's hook, and drops the "--" that kong leaves in.
func (c *runCommand) Validate() error {
	if len(c.Command) > 0 && c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return errors.New("name a command, as in: aptriever run -- apt-get update")
	}
	return nil
}

func (c *runCommand) Run(ctx context.Context) error {
	ending, err := c.run(ctx)
	if err == nil {
		ending.Exit()
	}
	return err
}

func (c *runCommand) run(ctx context.Context) (ending subprocess.Ending, err error) {
	apt, err := aptconf.Ask(ctx)
	if err != nil {
		return ending, err
	}
	routes, err := apt.Routes(ctx)
	if err != nil {
		return ending, err
	}
	via, stop, err := c.findOrStart(ctx, routes.Parent())
	if err != nil {
		return ending, err
	}
	defer stop()
	before, err := via.yours(ctx)
	if err != nil {
		return ending, err
	}
	ending, started, err := c.detour(routes, via)
	if !started {
		return ending, err
	}
	if after, err := via.yours(context.WithoutCancel(ctx)); err == nil && !c.Quiet {
		fmt.Fprintln(os.Stderr, "aptriever:", closingLine(before, after))
	}
	return ending, nil
}

// findOrStart passes over the local daemon if apt has a proxy, as only a new daemon can be given a parent.
func (c *runCommand) findOrStart(ctx context.Context, parent config.Proxy) (via remote, stop func(), err error) {
	if c.Daemon != "" {
		return remoteAt(c.Daemon), func() {}, nil
	}
	cfg, err := c.load(nil)
	if err != nil {
		return "", nil, err
	}
	local := localDaemon(cfg)
	via = remoteAt(cmp.Or(parent.HTTP, string(local)))
	switch {
	case via.answers(ctx):
		return via, func() {}, nil
	case via != local:
		cfg.UpstreamProxy = parent
	case parent.HTTP != "": // apt is pointed at the local daemon, which is stopped.
		cfg.UpstreamProxy = config.Proxy{}
	}
	return c.startPrivate(ctx, cfg)
}

func (c *runCommand) startPrivate(ctx context.Context, cfg config.Config) (via remote, stop func(), err error) {
	own, err := tomlconfig.Load(c.Config, map[string]string{"listen": "127.0.0.1:0"}, os.Getenv, func(string) error { return nil })
	if err != nil {
		return "", nil, err
	}
	// The folders in the system's file are the service's: a user cannot write there, and root should not.
	cfg.CacheDir, cfg.StateDir, cfg.EventsPath, cfg.Space = own.CacheDir, own.StateDir, own.EventsPath, own.Space
	cfg.Listen, cfg.TLSCert, cfg.TLSKey, cfg.AllowClients, cfg.Replicas = own.Listen, "", "", nil, nil
	// An interrupt is for the command, which may still need the daemon to wind up.
	d, err := startDaemon(context.WithoutCancel(ctx), cfg, newLog())
	if errors.Is(err, fs.ErrPermission) {
		// Not wrapped, or the advice would be sudo, which the command may not need.
		return "", nil, errors.New(err.Error() + "\nName folders that you can write to in APTRIEVER_CACHE_DIR and APTRIEVER_STATE_DIR")
	}
	if err != nil {
		return "", nil, err
	}
	return remoteAt(d.Addrs()[0].String()), func() { complain(d.Stop()) }, nil
}

func (c *runCommand) detour(routes *aptconf.Routes, via remote) (ending subprocess.Ending, started bool, err error) {
	dir, err := os.MkdirTemp("", "aptriever-run-")
	if err != nil {
		return ending, false, err
	}
	defer os.RemoveAll(dir)
	// The command may become another user.
	if err := os.Chmod(dir, 0o755); err != nil {
		return ending, false, err
	}
	variables, err := routes.Detour(string(via), dir)
	if err != nil {
		return ending, false, err
	}
	ending, err = subprocess.Run(c.Command, variables, dir)
	complain(err)
	return ending, err == nil, nil
}

func closingLine(before, after status.Totals) string {
	var requests int64
	for cache, count := range after.Requests {
		requests += count - before.Requests[cache]
	}
	served, saved := after.Served-before.Served, after.Saved-before.Saved
	if failed := after.Failed - before.Failed; requests <= 0 && failed > 0 {
		return "no file came through it: " + english.Plural(int(failed), "request", "") + " failed"
	}
	if requests <= 0 {
		return "no complete file came through it"
	}
	return fmt.Sprintf("%s, %s: %s fetched, %s saved",
		english.Plural(int(requests), "file", ""), byteCount(served), byteCount(served-saved), byteCount(saved))
}
