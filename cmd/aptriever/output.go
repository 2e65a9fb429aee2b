package main

import (
	"encoding/json"
	"fmt"
	"os"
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
