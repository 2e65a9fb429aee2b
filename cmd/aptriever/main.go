// Command aptriever makes apt download at the speed of the link: from many mirrors at once, checked, and cached.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"aptriever/adapters/tomlconfig"
)

// version is set when a package is built.
var version string

// CLI is the command line. Help, completion and the manual page all come from it.
type CLI struct {
	Version kong.VersionFlag `help:"Print the version"`

	Serve serveCommand `cmd:"" default:"withargs" help:"Run the daemon (the default command)"`
	Run   runCommand   `cmd:"" help:"Run one command through aptriever"`
	Setup setupCommand `cmd:"" help:"Point this machine's apt at a daemon"`
	Check checkCommand `cmd:"" help:"Check a configuration"`
	Stats statsCommand `cmd:"" help:"Sum up what caching and racing have done"`

	Sync syncCommand `cmd:"" help:"Make or update an offline copy of an apt archive, a feed or a web folder"`
	Get  getCommand  `cmd:"" help:"Download files, from several mirrors at once"`

	Mirrors mirrorsCommand `cmd:"" help:"Show the ranking of mirrors"`
	Clean   cleanCommand   `cmd:"" help:"Empty the cache"`
	Purge   purgeCommand   `cmd:"" help:"Drop one file from the cache"`
	Verify  verifyCommand  `cmd:"" help:"Hash every cached file, and drop what is wrong"`
	Import  importCommand  `cmd:"" help:"Take in the packages of another cache"`

	Completion completionCommand `cmd:"" help:"Print a shell's completion script"`
	Man        manCommand        `cmd:"" help:"Print the manual page"`
}

// An exitStatus is an error that has been reported already, and only ends the program.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a mistake in the command line that shows only when the command runs.
type usageError struct{ error }

// badUsage is the exit status for a mistake in the command line or the configuration.
const badUsage = 2

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) int {
	parser := newParser()
	command, err := parser.Parse(flagsFirst(parser, args))
	if err != nil {
		fmt.Fprintf(os.Stderr, "aptriever: %s\n", explainUsage(err))
		return badUsage
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command.BindTo(ctx, (*context.Context)(nil))
	return statusOf(command.Run())
}

func newParser() *kong.Kong {
	cli := &CLI{Serve: serveCommand{Plugins: kong.Plugins{settingFlags()}}, Sync: syncCommand{Plugins: kong.Plugins{replicaFlags()}}}
	return kong.Must(cli,
		kong.Name("aptriever"),
		kong.Description("apt updates and upgrades at the speed of the link, and never gets a wrong byte."),
		kong.Vars{"version": "aptriever " + currentVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}),
	)
}

func statusOf(err error) int {
	if status, reported := errors.AsType[exitStatus](err); reported || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "aptriever:", explain(err))
	_, inSettings := errors.AsType[*tomlconfig.Error](err)
	_, inArguments := errors.AsType[usageError](err)
	if inSettings || inArguments {
		return badUsage
	}
	return 1
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
