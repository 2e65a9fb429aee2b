package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"aptriever/adapters/progress"
	"aptriever/app/replicate"
	"aptriever/domain/replica"
)

// copyFlags are those of sync and get.
type copyFlags struct {
	configFlag
	outputFlags
}

// A copyReport is a run's report, with the files that were to be named.
type copyReport struct {
	*replica.Report
	Files []namedFile `json:"files,omitempty"`
}

type namedFile struct {
	Name   replica.Name   `json:"name"`
	Size   int64          `json:"size"`
	Action replica.Action `json:"action"`
}

// A watcher shows a run's progress, and names some of its files.
type watcher struct {
	*progress.Bars
	name func(namedFile)
}

func (w watcher) Begin(name replica.Name, size int64) (add func(int), end func()) {
	return w.File(printable(name.Base()), size)
}

func (w watcher) Saw(name replica.Name, size int64, action replica.Action) {
	w.name(namedFile{name, size, action})
}

// copy runs a job, and names the files whose action passes a test.
func (f copyFlags) copy(ctx context.Context, job replicate.Job, names func(replica.Action) bool) error {
	cfg, err := f.load(nil)
	if err != nil {
		return err
	}
	// A long list of files is most of the heap, and costs next to nothing to scan.
	debug.SetGCPercent(50)
	run, closeRunner := buildRunner(&cfg, newLog())
	defer closeRunner()
	var report copyReport
	out, bars := bufio.NewWriter(os.Stdout), progress.NewBars(!f.Quiet && !job.DryRun)
	job.Observer = watcher{bars, func(file namedFile) {
		if names(file.Action) && f.JSON {
			report.Files = append(report.Files, file)
		} else if names(file.Action) && !f.Quiet {
			fmt.Fprintf(out, "%-8s %12s  %s\n", file.Action, sizeText(file.Size), printable(string(file.Name)))
		}
	}}
	report.Report = run(ctx, job)
	bars.Close()
	return errors.Join(out.Flush(), f.print(report, summaryOf(report.Report, job.DryRun)), listFailures(report.Report))
}

func sizeText(size int64) string {
	if size < 0 {
		return "?"
	}
	return fmt.Sprint(size)
}

func summaryOf(r *replica.Report, dryRun bool) string {
	text := fmt.Sprintf("%d new, %d changed, %d current", r.New, r.Changed, r.Current)
	if r.Kind != replica.Files {
		text += fmt.Sprintf(", %d removed", r.Removed)
	}
	if r.Obsolete > 0 {
		text += fmt.Sprintf(", %d obsolete and kept", r.Obsolete)
	}
	if text += fmt.Sprintf(", %d failed", r.Failed); dryRun {
		return fmt.Sprintf("Nothing was changed. A run would give %s; %s in all.\n", text, byteCount(r.Bytes))
	}
	took := time.Duration(r.Seconds * float64(time.Second)).Round(10 * time.Millisecond)
	return fmt.Sprintf("%s; %s in %s (%s/s).\n", text, byteCount(r.Received), took, byteCount(int64(r.Rate)))
}

func listFailures(r *replica.Report) error {
	for _, failure := range r.Failures {
		fmt.Fprintln(os.Stderr, "aptriever:", printable(failure.Error()))
	}
	if more := r.Failed - int64(len(r.Failures)); more > 0 {
		fmt.Fprintf(os.Stderr, "aptriever: %d more failed\n", more)
	}
	if r.Failed > 0 {
		return exitStatus(1)
	}
	return nil
}
