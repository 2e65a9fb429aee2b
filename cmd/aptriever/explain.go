package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/agnivade/levenshtein"
	"github.com/alecthomas/kong"
)

// explain adds what to do about the errors that users meet most.
func explain(err error) string {
	if listening, ok := errors.AsType[*net.OpError](err); ok && errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Sprintf("%s is in use, perhaps by another aptriever (see systemctl status aptriever)\n"+
			"Stop that, or choose another port with --listen", listening.Addr)
	}
	if errors.Is(err, fs.ErrPermission) && os.Getuid() != 0 {
		return err.Error() + "\nRun it with sudo"
	}
	return err.Error()
}

// explainUsage points to the command that was meant.
func explainUsage(err error) string {
	parsing, ok := errors.AsType[*kong.ParseError](err)
	if !ok || len(parsing.Context.Args) == 0 || strings.HasPrefix(parsing.Context.Args[0], "-") {
		return err.Error() + "\nSee aptriever --help."
	}
	typed := parsing.Context.Args[0]
	distance := func(command *kong.Node) int { return levenshtein.ComputeDistance(typed, command.Name) }
	nearest := slices.MinFunc(parsing.Context.Model.Children, func(a, b *kong.Node) int { return distance(a) - distance(b) })
	switch distance(nearest) {
	case 0:
		return fmt.Sprintf("%v\nSee aptriever %s --help.", err, typed)
	case 1, 2:
		return fmt.Sprintf("unknown command %q, did you mean %q?", typed, nearest.Name)
	}
	if strings.Contains(typed, "/") { // it may hold a password
		return "a command must come first, like sync or get\nSee aptriever --help."
	}
	return fmt.Sprintf("unknown command %q\nSee aptriever --help.", typed)
}
