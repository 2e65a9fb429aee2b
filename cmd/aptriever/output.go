package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// outputFlags are those of every command that reports.
type outputFlags struct {
	JSON  bool `help:"Print JSON"`
	Quiet bool `short:"q" help:"Print only errors"`
}

// print prints a report in the form that was asked for.
func (f outputFlags) print(report any, text string) (err error) {
	if f.JSON {
		out := json.NewEncoder(os.Stdout)
		out.SetIndent("", "  ")
		return out.Encode(report)
	}
	if !f.Quiet {
		_, err = fmt.Print(text)
	}
	return err
}

func newLog() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }

// complain is for errors that must not replace the command's exit status.
func complain(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "aptriever:", err)
	}
}

// printable keeps a mirror's words, or a file's name, from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// byteCount shows no less than nothing, as a daemon that was restarted counts from zero.
func byteCount(n int64) string { return humanize.Bytes(uint64(max(0, n))) }
