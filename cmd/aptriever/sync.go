package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/alecthomas/kong"

	"aptriever/adapters/owner"
	"aptriever/app/replicate"
	"aptriever/domain/replica"
)

type syncCommand struct {
	Places []string `arg:"" name:"url-and-dir" help:"One or more URLs, which are mirrors of each other, and then the folder"`
	DryRun bool     `short:"n" help:"Name what would change, and change nothing"`
	List   bool     `help:"Name all selected files, and change nothing"`
	copyFlags
	kong.Plugins
}

func (*syncCommand) Help() string {
	return "Makes or updates a copy of an apt archive, a feed or a web folder, which is whole at every moment. " +
		"Exits with 1 if anything failed.\n\n  aptriever sync --suite stable --arch amd64 http://ftp.debian.org/debian /srv/debian"
}

// Validate implements kong's hook.
func (c *syncCommand) Validate() error {
	if last := len(c.Places) - 1; last < 1 || isURL(c.Places[last]) {
		return errors.New("name a URL and then a folder, as in: aptriever sync https://files.example/pub /srv/pub")
	}
	return nil
}

func isURL(text string) bool {
	_, err := replica.ParseURL(text)
	return err == nil
}

func (c *syncCommand) Run(ctx context.Context) error {
	last := len(c.Places) - 1
	r, err := replicaOf(c.Plugins[0], c.Places[:last], c.Places[last])
	if err != nil {
		return err
	}
	// What root left in somebody else's replica would lock them out.
	if err := owner.Become(filepath.Join(r.Dir, replica.StateFolder)); err != nil {
		return err
	}
	names := func(action replica.Action) bool {
		return c.List || c.DryRun && action != replica.Current || action == replica.Obsolete
	}
	return c.copy(ctx, replicate.Job{Replica: r, DryRun: c.DryRun || c.List}, names)
}
