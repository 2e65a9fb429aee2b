package main

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"aptriever/app/upkeep"
	"aptriever/domain/config"
	"aptriever/domain/route"
)

type purgeCommand struct {
	choreFlags
	Archive string `arg:"" help:"An archive's name, a repository's URL, or a file's whole URL"`
	Path    string `arg:"" optional:"" help:"A release, an index, a package or another file in it"`

	target route.Target // as a proxy reads it
	url    *url.URL     // nil unless it is one
}

func (*purgeCommand) Help() string {
	return "A purged release is forgotten with its date, so that an older one can be accepted. A daemon may be running. " +
		"Exits with 2 if nothing is kept for the path.\n\n" +
		"  sudo aptriever purge debian dists/stable/InRelease\n" +
		"  sudo aptriever purge http://vendor.example/apt/pool/tool_1.0_all.deb"
}

func (c *purgeCommand) Run(ctx context.Context) error {
	report, err := c.work("", func(chores *upkeep.Chores) *upkeep.Report {
		return chores.Purge(ctx, chores.Archives.TracesOf(c.targetAt(chores.Archives.Config.Listen), c.login()))
	})
	switch {
	case err != nil:
		return err
	case report.Releases > 0:
		return c.finish(ctx, report, "Forgot the release.")
	case report.Removed.Files > 0 || report.Skipped > 0:
		return c.finish(ctx, report, "Removed "+filesOf(report.Removed)+".")
	}
	return usageError{errors.New("nothing is kept for that path: give a file as a client asks for it, or see aptriever purge --help")}
}

// Validate implements kong's hook, and reads the arguments as one request.
func (c *purgeCommand) Validate() (err error) {
	spelled := strings.TrimSuffix(c.Archive+"/"+c.Path, "/")
	if u, err := url.Parse(spelled); err == nil && u.Host != "" {
		c.url, spelled = u, u.Scheme+"://"+u.Host+u.EscapedPath()
	}
	c.target, err = route.Parse("/" + spelled)
	return err
}

// targetAt takes a URL with one of the daemon's ports for the daemon's own, as clients may know it by any name.
func (c *purgeCommand) targetAt(listeners []string) route.Target {
	if c.url == nil || !slices.ContainsFunc(listeners, func(l string) bool { return strings.HasSuffix(l, ":"+c.url.Port()) }) {
		return c.target
	}
	target, _ := route.Parse(c.url.EscapedPath()) // a bad one leads to nothing
	return target
}

// login gives the header that apt sends for a URL's password.
func (c *purgeCommand) login() string {
	if c.url == nil || c.url.User == nil {
		return ""
	}
	password, _ := c.url.User.Password()
	return config.Login{User: c.url.User.Username(), Password: password}.Header()
}
