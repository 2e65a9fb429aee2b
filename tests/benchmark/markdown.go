package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// markdown gives the tables for the documentation.
func markdown(reports []report) string {
	var races []report
	var figures, scenario string
	for _, r := range reports {
		if r.Figures == nil {
			races = append(races, r)
			continue
		}
		if r.Scenario != scenario {
			scenario = r.Scenario
			figures += fmt.Sprintf("\n### Figures of `%s`\n\n%s", scenario, header(figureColumns...))
		}
		for _, f := range r.Figures {
			figures += row(f.cells()...)
		}
	}
	return raceTables(races) + figures
}

func raceTables(reports []report) string {
	if len(reports) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("### Fetch seconds\n\n" + fetchTable(reports))
	for _, name := range []string{aptriever, aptrieverProxy, aptrieverZero, aptrieverRun} {
		if reports[0].result(name).Runs > 0 {
			fmt.Fprintf(&out, "\n### Ratios of `%s`\n\n%s", name, ratioTable(reports, name))
		}
	}
	out.WriteString("\n### All results\n\n" + resultTable(reports))
	for _, r := range reports {
		if note := r.notRepeated(); note != "" {
			out.WriteString("\n" + note)
		}
	}
	return out.String()
}

func fetchTable(reports []report) string {
	columns := []string{"Scenario", "Packages", "MB", "Wire"}
	for _, result := range reports[0].Results {
		columns = append(columns, code(result.Name))
	}
	var table strings.Builder
	table.WriteString(header(columns...))
	for _, r := range reports {
		cells := []string{code(r.Scenario), strconv.Itoa(r.Files), fmt.Sprintf("%.0f", r.MB), cell(r.Wire)}
		for _, result := range r.Results {
			cells = append(cells, cell(result.Fetch))
		}
		table.WriteString(row(cells...))
	}
	return table.String()
}

func ratioTable(reports []report, name string) string {
	var table strings.Builder
	table.WriteString(header("Scenario", "Faster than `best`", "than `aria2`", "than `aria2-wide`", "than the fastest peer",
		"Fetch ÷ wire", "Fetch ÷ `best`", "Update ÷ `best`", "Warm ÷ `local`", "Link bytes over `best`", "RSS MiB", "Passed"))
	for _, r := range reports {
		ours, direct, floor := r.result(name), r.result(best), r.result(local)
		table.WriteString(row(code(r.Scenario),
			speedUp(direct, ours), speedUp(r.result(aria2), ours), speedUp(r.result(aria2Wide), ours),
			speedUp(r.fastestPeer(), ours),
			ratio(ours.Fetch, r.Wire), ratio(ours.Fetch, direct.Fetch), ratio(ours.Update, direct.Update),
			ratio(ours.Warm, floor.Update+floor.Fetch), extraBytes(ours, direct), cell(ours.RSS), ours.passed()))
	}
	return table.String()
}

func resultTable(reports []report) string {
	var table strings.Builder
	table.WriteString(header(append([]string{"Scenario", "Contender"}, resultColumns...)...))
	for _, r := range reports {
		for _, result := range r.Results {
			table.WriteString(row(append([]string{code(r.Scenario), code(result.Name)}, result.cells()...)...))
		}
	}
	return table.String()
}

// result gives the zero result for a contender that did not run.
func (r report) result(name string) result {
	if i := slices.IndexFunc(r.Results, func(r result) bool { return r.Name == name }); i >= 0 {
		return r.Results[i]
	}
	return result{}
}

// fastestPeer gives the zero result if no peer got the packages.
func (r report) fastestPeer() (fastest result) {
	for _, result := range r.Results {
		if isPeer(result.Name) && result.Fetch > 0 && (fastest.Fetch == 0 || result.Fetch < fastest.Fetch) {
			fastest = result
		}
	}
	return fastest
}

func speedUp(peer, ours result) string {
	switch {
	case ours.Fetch < 0:
		return failedCell
	case peer.Fetch < 0:
		return "peer fails"
	}
	return ratio(peer.Fetch, ours.Fetch)
}

func ratio(value, base float64) string {
	switch {
	case value < 0:
		return failedCell
	case value == 0 || base <= 0:
		return missingCell
	}
	return fmt.Sprintf("%.2f×", value/base)
}

func extraBytes(ours, direct result) string {
	if ours.Fetch <= 0 || direct.Fetch <= 0 {
		return missingCell
	}
	return fmt.Sprintf("%+.1f %%", (ours.MB/direct.MB-1)*100)
}

func header(columns ...string) string {
	return row(columns...) + strings.Repeat("|---", len(columns)) + "|\n"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
func code(name string) string    { return "`" + name + "`" }
