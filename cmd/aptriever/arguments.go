package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// flagsFirst lets flags stand between the URLs of sync and get, where kong would end the list.
func flagsFirst(parser *kong.Kong, args []string) []string {
	if len(args) == 0 || args[0] != "sync" && args[0] != "get" {
		return args
	}
	commands := parser.Model.Children
	command := commands[slices.IndexFunc(commands, func(c *kong.Node) bool { return c.Name == args[0] })]
	flags, places := args[:1:1], []string{}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case word == "--":
			return slices.Concat(flags, []string{"--"}, places, rest[1:])
		case word == "-" || !strings.HasPrefix(word, "-"):
			places = append(places, word)
		case !awaitsValue(command, word):
			flags = append(flags, word)
		case len(rest) == 1:
			return args // kong says that the value is missing
		default:
			flags, rest = append(flags, word, rest[1]), rest[1:]
		}
	}
	return append(flags, places...)
}

// awaitsValue reports whether a flag's value is the next word. Among short flags, as in -qo,
// the first that has a value takes the rest of the word, if there is any.
func awaitsValue(command *kong.Node, word string) bool {
	valued := slices.DeleteFunc(slices.Clone(command.Flags), (*kong.Flag).IsBool)
	if name, long := strings.CutPrefix(word, "--"); long {
		return slices.ContainsFunc(valued, func(f *kong.Flag) bool { return f.Name == name })
	}
	return len(word)-1 == strings.IndexFunc(word, func(short rune) bool {
		return slices.ContainsFunc(valued, func(f *kong.Flag) bool { return f.Short == short })
	})
}
