package main

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"aptriever/adapters/aptconf"
	"aptriever/adapters/mdns"
)

// searchTime lets mDNS ask twice, in case a packet is lost.
const searchTime = 5 * time.Second

type setupCommand struct {
	configFlag
	Daemon string `arg:"" optional:"" name:"url" help:"The daemon (default: this machine's, else one that announces itself)"`
	DryRun bool   `short:"n" help:"Show the changes, and make none"`
	Undo   bool   `help:"Remove what setup wrote"`
	Quiet  bool   `short:"q" help:"Print only errors"`
}

func (*setupCommand) Help() string {
	return "Adds two files to /etc/apt and leaves the sources alone. apt goes direct when the daemon is away, " +
		"and for https and private hosts.\n\n  sudo aptriever setup http://cache.example:3143"
}

func (c *setupCommand) Run(ctx context.Context) error {
	apt, err := aptconf.Ask(ctx)
	if err != nil {
		return err
	}
	if c.Undo {
		return c.undo(apt)
	}
	return c.setUp(ctx, apt)
}

func (c *setupCommand) setUp(ctx context.Context, apt *aptconf.Apt) error {
	via, err := c.find(ctx)
	if err != nil {
		return err
	}
	address, err := url.Parse(string(via))
	if err != nil {
		return err
	}
	files, err := apt.Plan(address)
	if err != nil {
		return err
	}
	if err := c.install(ctx, apt, files); err != nil {
		return err
	}
	c.describe(ctx, apt, via)
	c.listHTTPS(ctx, apt, via)
	return nil
}

func (c *setupCommand) find(ctx context.Context) (remote, error) {
	if c.Daemon != "" {
		return remoteAt(c.Daemon), nil
	}
	cfg, err := c.load(nil)
	if err != nil {
		return "", err
	}
	if local := localDaemon(cfg); local.answers(ctx) {
		return local, nil
	}
	search, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	found, err := mdns.Find(search, func(a netip.AddrPort) bool { return remoteAt(a.String()).answers(search) })
	if err != nil {
		return "", fmt.Errorf("no daemon runs here, and %w\nStart one, or give its URL", err)
	}
	return remoteAt(found.String()), nil
}

func (c *setupCommand) install(ctx context.Context, apt *aptconf.Apt, files []aptconf.File) error {
	if c.DryRun {
		for _, f := range files {
			c.say("Would write %s:\n\n    %s\n", f.Path, strings.ReplaceAll(strings.TrimSpace(f.Text), "\n", "\n    "))
		}
		return nil
	}
	if err := apt.Install(ctx, files); err != nil {
		return err
	}
	for _, f := range files {
		c.say("Wrote %s", f.Path)
	}
	return nil
}

func (c *setupCommand) describe(ctx context.Context, apt *aptconf.Apt, via remote) {
	away := "goes direct"
	if fallback := apt.Fallback(); fallback != "" {
		away = "goes by " + fallback + ", as before,"
	}
	c.say("With these files apt uses %s, and %s when that is away.", via, away)
	if !via.answers(ctx) {
		c.say("It is away now.")
	}
	if hosts := apt.Pinned(); len(hosts) > 0 {
		c.say("These hosts keep their own Acquire::http::Proxy setting: %s", strings.Join(hosts, ", "))
	}
}

func (c *setupCommand) listHTTPS(ctx context.Context, apt *aptconf.Apt, via remote) {
	sources, err := apt.Sources(ctx, "https")
	complain(err)
	if len(sources) == 0 {
		return
	}
	c.say("\nhttps sources are not cached. Spelled as below they would be, but would then need the daemon:")
	for _, source := range sources {
		c.say("  %s/%s", via, source)
	}
	c.say("A source's password then goes before the daemon's host, or in auth.conf under that host, and reaches it unencrypted:")
	c.say("  machine %s/https://HOST/ login NAME password SECRET", via)
}

func (c *setupCommand) undo(apt *aptconf.Apt) error {
	paths, err := apt.Installed()
	verb := "Would remove"
	if err == nil && !c.DryRun {
		verb, err = "Removed", apt.Uninstall()
	}
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		c.say("There is nothing to undo.")
	}
	for _, path := range paths {
		c.say("%s %s", verb, path)
	}
	return nil
}

func (c *setupCommand) say(format string, args ...any) {
	if !c.Quiet {
		fmt.Printf(format+"\n", args...)
	}
}
