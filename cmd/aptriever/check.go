package main

import (
	"cmp"
	"fmt"
	"os"

	"aptriever/adapters/tomlconfig"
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
	if err := tomlconfig.CheckVariables(os.Environ()); err != nil {
		return err
	}
	if _, err := c.load(nil); err != nil || c.Quiet {
		return err
	}
	_, err := fmt.Fprintln(os.Stdout, verdictOn(c.file()))
	return err
}

func verdictOn(file string) string {
	if file == "" {
		return "no file was named, and none was found at " + systemConfig + "; the defaults and APTRIEVER_ variables are valid"
	}
	return file + " is valid"
}
