package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"aptriever/tests/benchmark/scenario"
)

// A report is one scenario's results.
type report struct {
	Scenario string  `json:"scenario"`
	About    string  `json:"about"`
	Files    int     `json:"files"`
	MB       float64 `json:"mb"`
	Wire     float64 `json:"wire"` // seconds that the link and the honest mirrors need for the packages
	outcome
}

func newReport(s *scenario.Scenario, j *job, out outcome) report {
	size := float64(j.bytes())
	return report{Scenario: s.Name, About: s.About, Files: len(j.Debs), MB: size / 1e6, Wire: size / s.Goodput(), outcome: out}
}

func (r report) print(opts *options) error {
	switch {
	case opts.json:
		return json.NewEncoder(os.Stdout).Encode(r)
	case opts.markdown: // standard output is for the tables at the end
		return r.writeText(os.Stderr)
	}
	return r.writeText(os.Stdout)
}

func printText(text string) error {
	_, err := os.Stdout.WriteString(text)
	return err
}

func (r report) writeText(w io.Writer) error {
	fmt.Fprintf(w, "%s: %s\n", r.Scenario, r.About)
	if r.Figures != nil {
		return r.writeFigures(w)
	}
	fmt.Fprintf(w, "%d packages, %.1f MB: %.2f s on the wire at best\n", r.Files, r.MB, r.Wire)
	return r.writeResults(w)
}

func (r report) writeFigures(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(figureColumns, "\t"))
	for _, f := range r.Figures {
		fmt.Fprintln(table, strings.Join(f.cells(), "\t"))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func (r report) writeResults(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\t%s\t\n", strings.Join(resultColumns, "\t"))
	for _, result := range r.Results {
		fmt.Fprintf(table, "%s\t%s\t\n", result.Name, strings.Join(result.cells(), "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, r.notRepeated())
	return err
}

// notRepeated is a line that names the contenders that ran only once, or nothing.
func (r report) notRepeated() string {
	var names []string
	for _, result := range r.Results {
		if result.NotRepeated {
			names = append(names, result.Name)
		}
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf("Not repeated in %s, as the first run took over %d s and over %d× aptriever's: %s.\n",
		r.Scenario, hopelessSeconds, hopelessFactor, strings.Join(names, ", "))
}

var resultColumns = []string{"update s", "fetch s", "link MB", "requests", "peak", "warm s", "warm MB", "CPU s", "RSS MiB", "passed"}

func (r result) cells() []string {
	return []string{
		cell(r.Update), cell(r.Fetch), cell(r.MB), strconv.Itoa(r.Requests), strconv.Itoa(r.Peak),
		cell(r.Warm), cell(r.WarmMB), cell(r.CPU), cell(r.RSS), r.passed(),
	}
}

func (r result) passed() string { return fmt.Sprintf("%d/%d", r.Runs-r.Failures, r.Runs) }

const (
	failedCell  = "FAILED"
	missingCell = "-"
)

func cell(value float64) string {
	switch {
	case value < 0:
		return failedCell
	case value == 0:
		return missingCell
	}
	return fmt.Sprintf("%.2f", value)
}
