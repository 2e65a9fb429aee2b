package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// flagsFirst lets flags stand between the URLs of sync and get, where kong would end the list.
func flagsFirst(parser *kong.Kong, args []string) []string {
	i := slices.IndexFunc(parser.Model.Children, func(command *kong.Node) bool { return len(args) > 0 && command.Name == args[0] })
	if i < 0 || args[0] != "sync" && args[0] != "get" {
		return args
	}
	takesValue := func(word string) bool {
		return slices.ContainsFunc(parser.Model.Children[i].Flags, func(f *kong.Flag) bool {
			return !f.IsBool() && (word == "--"+f.Name || word == "-"+string(f.Short))
		})
	}
	flags, places := args[:1:1], []string{}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case word == "--":
			return slices.Concat(flags, []string{"--"}, places, rest[1:])
		case word == "-" || !strings.HasPrefix(word, "-"):
			places = append(places, word)
		case !takesValue(word):
			flags = append(flags, word)
		case len(rest) == 1:
			return args // kong says that the value is missing
		default:
			flags, rest = append(flags, word, rest[1]), rest[1:]
		}
	}
	return append(flags, places...)
}
