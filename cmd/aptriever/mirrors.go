package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"aptriever/app/archive"
	"aptriever/app/upkeep"
	"aptriever/domain/status"
	"aptriever/domain/tuning"
)

// shownMirrors fits the pools on one screen.
const shownMirrors = 10

type mirrorsCommand struct {
	configFlag
	outputFlags
	Archive string `arg:"" optional:"" help:"Show only this archive, and all its mirrors"`
}

func (*mirrorsCommand) Help() string {
	return "Reads what the daemon has measured, which it saves every minute while it works. It needs no running daemon, " +
		"and contacts no mirror.\n\n  aptriever mirrors debian"
}

func (c *mirrorsCommand) Run() error {
	rankings, err := c.rankings()
	if err != nil {
		return err
	}
	if c.Archive == "" {
		return c.print(rankings, rankingsText(rankings, shownMirrors))
	}
	i := slices.IndexFunc(rankings, func(a status.Archive) bool { return a.Name == c.Archive })
	if i < 0 {
		return usageError{fmt.Errorf("there are no scores for an archive named %q", c.Archive)}
	}
	return c.print(rankings[i:i+1], rankingsText(rankings[i:i+1], len(rankings[i].Endpoints)))
}

func (c *mirrorsCommand) rankings() ([]status.Archive, error) {
	cfg, err := c.loadAsOwner()
	if err != nil {
		return nil, err
	}
	state, closeState, err := buildState(&cfg, newLog())
	if err != nil {
		return nil, err
	}
	defer closeState()
	return upkeep.Rankings(time.Now(), archive.LoadScores(state.Book), tuning.Default()), nil
}

func rankingsText(rankings []status.Archive, most int) string {
	var blocks []string
	for _, a := range rankings {
		if len(a.Endpoints) > 0 {
			blocks = append(blocks, rankingText(a, most))
		}
	}
	return cmp.Or(strings.Join(blocks, "\n"), "No mirror has been measured yet. Run apt-get update through the daemon, and look again in a minute.\n")
}

func rankingText(a status.Archive, most int) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tAddress\tEgress\tFirst byte\tSpeed\tLag\tState\n", a.Name)
	for i, e := range a.Endpoints[:min(most, len(a.Endpoints))] {
		fmt.Fprintf(table, "%2d %s\n", i+1, strings.Join(cellsOf(e), "\t"))
	}
	_ = table.Flush() // a Builder does not fail
	if more := len(a.Endpoints) - most; more > 0 {
		fmt.Fprintf(&text, "   and %d more: aptriever mirrors %s\n", more, a.Name)
	}
	return text.String()
}

func cellsOf(e status.Endpoint) []string {
	lag := (time.Duration(e.Lag) * time.Second).String()
	cells := []string{
		e.Mirror, e.Address, e.Egress,
		measured(float64(e.TTFB), fmt.Sprintf("%.1f ms", e.TTFB)), measured(e.Rate, byteCount(int64(e.Rate))+"/s"), measured(e.Lag, lag),
		cmp.Or(e.Trouble, e.Verdict),
	}
	for i, cell := range cells {
		cells[i] = cmp.Or(printable(cell), "-")
	}
	return cells
}

func measured(value float64, text string) string {
	if value == 0 {
		return ""
	}
	return text
}
