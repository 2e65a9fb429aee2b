package main

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"aptriever/adapters/jsonl"
	"aptriever/adapters/stats"
)

type statsCommand struct {
	configFlag
	outputFlags
	Since since `placeholder:"WHEN" help:"Leave out what came before a time ago, like 24h or 7d, or a date, like 2026-03-01"`
}

func (*statsCommand) Help() string {
	return "Reads the events file and its rotated predecessors, and needs no running daemon.\n\n  aptriever stats --since 7d"
}

func (c *statsCommand) Run() error {
	settings, err := c.load(nil)
	if err != nil {
		return err
	}
	report, err := c.report(settings.EventsPath)
	if err != nil {
		return err
	}
	return c.print(report, report.Text(time.Local))
}

func (c *statsCommand) report(path string) (stats.Report, error) {
	if path == "" {
		return stats.Report{}, errors.New("no events are kept, as events_path is empty")
	}
	tally := stats.Tally{Since: time.Time(c.Since)}
	skipped, err := jsonl.Read(path, tally.Add)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there are no events at %s yet; if the daemon keeps them elsewhere, give its --config", path)
	}
	report := tally.Report()
	report.Skipped = skipped
	return report, err
}

// since is read along with the command line, so that a mistake in it is a usage error.
type since time.Time

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *since) UnmarshalText(text []byte) error {
	at, err := stats.ParseSince(string(text), time.Now())
	*s = since(at)
	return err
}
