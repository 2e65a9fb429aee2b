package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"aptriever/tests/world"
)

// Each plan runs in an isolated copy of this command. The two talk through files
// in the run's folder, which leaves the standard streams to an -exec script.
const (
	orderFile   = "order.json"
	outcomeFile = "outcome.json"
)

// An order tells the isolated copy what to run.
type order struct {
	Index int // of its plan
	Job   *job
}

// An outcome is the isolated copy's answer: either results or figures.
type outcome struct {
	Results []result `json:"results,omitempty"`
	Figures []figure `json:"figures,omitempty"`
}

func runIsolated(ctx context.Context, opts *options, o order) (out outcome, err error) {
	if err := os.MkdirAll(opts.corpus.home, 0o755); err != nil {
		return out, err
	}
	dir, err := os.MkdirTemp(opts.corpus.home, "run")
	if err != nil {
		return out, err
	}
	defer func() { err = errors.Join(err, dispose(dir, opts.keep)) }()
	if err := writeJSON(filepath.Join(dir, orderFile), o); err != nil {
		return out, err
	}
	if err := unshare(ctx, dir); err != nil {
		return out, fmt.Errorf("isolated run: %w", err)
	}
	err = readJSON(filepath.Join(dir, outcomeFile), &out)
	return out, err
}

func unshare(ctx context.Context, dir string) error {
	cmd, err := world.Isolate(ctx, dir, os.Args[1:]...)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

func dispose(dir string, keep bool) error {
	if keep {
		log.Print("kept ", dir)
		return nil
	}
	return os.RemoveAll(dir)
}

// workIsolated is the isolated copy's side of runIsolated.
func workIsolated(ctx context.Context, opts *options, dir string) error {
	var o order
	if err := readJSON(filepath.Join(dir, orderFile), &o); err != nil {
		return err
	}
	b, err := newBench(ctx, opts, o, dir)
	if err != nil {
		return err
	}
	out, err := b.run(ctx)
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, outcomeFile), out)
}
