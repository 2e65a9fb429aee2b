package main

import (
	"strings"
	"testing"
)

func TestFlagsMayStandBetweenURLs(t *testing.T) {
	parser := newParser()
	for typed, want := range map[string]string{
		"get A -o out B --overwrite C": "get -o out --overwrite A B C",
		"get A --dir=d B -oout C":      "get --dir=d -oout A B C",
		"get A -qo out B":              "get -qo out A B",
		"get A -qdiso B":               "get -qdiso A B",
		"get A --from - B":             "get --from - A B",
		"get A -q -- -B":               "get -q -- A -B",
		"get A --output":               "get A --output",
		"sync A --suite s --sources D": "sync --suite s --sources A D",
		"run apt-get -q update":        "run apt-get -q update",
		"":                             "",
	} {
		if got := strings.Join(flagsFirst(parser, strings.Fields(typed)), " "); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}
