package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"aptriever/adapters/tomlconfig"
	"aptriever/domain/config"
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
	cfg, err := c.load(nil)
	if err != nil || c.Quiet {
		return err
	}
	lines := []string{verdictOn(c.file())}
	for _, r := range cfg.Replicas {
		lines = append(lines, describeReplica(&r))
	}
	_, err = fmt.Fprintln(os.Stdout, strings.Join(lines, "\n"))
	return err
}

// describeReplica shows what the defaults came to.
func describeReplica(r *config.Replica) string {
	upkeep := "only served, as it has no poll_interval"
	if r.PollInterval > 0 {
		upkeep = fmt.Sprint("polled every ", r.PollInterval)
	}
	return fmt.Sprintf("replica %s (%s) in %s: %s", r.Name, r.Kind, r.Dir, upkeep)
}

func verdictOn(file string) string {
	if file == "" {
		return "no file was named, and none was found at " + systemConfig + "; the defaults and APTRIEVER_ variables are valid"
	}
	return file + " is valid"
}
