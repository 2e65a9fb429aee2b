package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestAReplicasFlagsRepeatAndSwitch(t *testing.T) {
	flags := replicaFlags()
	line := "--suite a,b --sources --suite=c --overwrite --overwrite=false --exclude *.{x,y} --exclude z"
	if _, err := kong.Must(&struct{ kong.Plugins }{kong.Plugins{flags}}).Parse(strings.Fields(line)); err != nil {
		t.Fatal(err)
	}
	r, err := replicaOf(flags, []string{"http://a.example/debian"}, t.TempDir())
	got := fmt.Sprint(r.Apt.Suites, r.Exclude, r.Apt.Sources, r.Overwrite, err)
	if want := "[a b c] [*.{x,y} z] true false <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
