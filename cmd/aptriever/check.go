package main

import (
	"cmp"
	"fmt"
	"os"
)

type checkCommand struct {
	configFlag
	File  string `arg:"" optional:"" help:"The file to check, in place of --config"`
	Quiet bool   `short:"q" help:"Print only mistakes"`
}

func (*checkCommand) Help() string {
	return "Exits with 0, or with 2 and the file, line and reason of the first mistake.\n\n  aptriever check /etc/aptriever/aptriever.toml"
}

func (c *checkCommand) Run() error {
	c.Config = cmp.Or(c.File, c.Config)
	if _, err := c.load(nil); err != nil || c.Quiet {
		return err
	}
	_, err := fmt.Fprintln(os.Stdout, cmp.Or(c.file(), "the configuration")+" is valid")
	return err
}
