package rig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// An Event is one line of the daemon's events, as far as tests look at it.
type Event struct {
	Kind    string `json:"kind"`
	Archive string `json:"archive"`
	Path    string `json:"path"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason"`
	Client  string `json:"client"`
	Method  string `json:"method"`
	Cache   string `json:"cache"`
	Status  int    `json:"status"`
	Bytes   int    `json:"bytes"`

	Prefetch   bool `json:"prefetch"`
	Prefetched bool `json:"prefetched"`
}

// Events returns those written so far that are like a pattern: its zero fields
// match anything, and its path may be any part of theirs. Only a stopped daemon
// is sure to have written all.
func (d *Daemon) Events(like Event) (events []Event) {
	d.t.Helper()
	data, _ := os.ReadFile(d.Config.EventsPath) // There may be none yet.
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var e Event
		if err := json.Unmarshal(line, &e); err != nil {
			d.t.Fatalf("bad event %s: %v", line, err)
		}
		events = append(events, e)
	}
	return slices.DeleteFunc(events, func(e Event) bool { return !e.is(like) })
}

// AwaitEvent waits until there is an event like a pattern.
func (d *Daemon) AwaitEvent(like Event) {
	d.t.Helper()
	Eventually(d.t, fmt.Sprintf("there is an event like %+v", like), func() bool { return len(d.Events(like)) > 0 })
}

func (e Event) is(like Event) bool {
	return strings.Contains(e.Path, like.Path) &&
		fits(e.Kind, like.Kind) && fits(e.Archive, like.Archive) && fits(e.Outcome, like.Outcome) &&
		fits(e.Reason, like.Reason) && fits(e.Method, like.Method) && fits(e.Cache, like.Cache) &&
		fits(e.Client, like.Client) && fits(e.Status, like.Status) && fits(e.Bytes, like.Bytes) &&
		fits(e.Prefetch, like.Prefetch) && fits(e.Prefetched, like.Prefetched)
}

func fits[T comparable](got, pattern T) bool { return got == cmp.Or(pattern, got) }
