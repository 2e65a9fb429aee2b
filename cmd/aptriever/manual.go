package main

import (
	"os"

	"github.com/alecthomas/kong"

	"aptriever/adapters/manual"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish"`
}

func (*completionCommand) Help() string {
	return "The Debian package installs all three.\n\n  source <(aptriever completion bash)"
}

func (c *completionCommand) Run(parsed *kong.Context) error {
	return manual.Write(os.Stdout, c.Shell, parsed.Model, currentVersion())
}

type manCommand struct{}

func (*manCommand) Help() string {
	return "The Debian package installs it.\n\n  aptriever man | man -l -"
}

func (*manCommand) Run(parsed *kong.Context) error {
	return manual.Write(os.Stdout, "man", parsed.Model, currentVersion())
}
