package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Each scenario runs in a copy of this command with its own network, mount and process
// namespaces, so whatever it starts or mounts ends with it. The two talk through files
// in the run's folder, which leaves the standard streams to an -exec script.
const (
	isolatedVariable = "APTRIEVER_BENCHMARK_RUN"
	orderFile        = "order.json"
	resultsFile      = "results.json"
)

// An order tells the isolated copy what to run.
type order struct {
	Index int // of the scenario on the command line
	Job   *job
}

// isolatedDir gives the run's folder if this is the isolated copy. The variable alone is
// not trusted: a stray one would have the machine's own /etc/hosts mounted over.
func isolatedDir() (string, bool) {
	dir := os.Getenv(isolatedVariable)
	return dir, dir != "" && os.Getpid() == 1
}

func runIsolated(ctx context.Context, opts *options, o order) (results []result, err error) {
	dir, err := os.MkdirTemp(opts.corpus.home, "run")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dispose(dir, opts.keep)) }()
	if err := writeJSON(filepath.Join(dir, orderFile), o); err != nil {
		return nil, err
	}
	if err := unshare(ctx, dir); err != nil {
		return nil, fmt.Errorf("isolated run: %w", err)
	}
	err = readJSON(filepath.Join(dir, resultsFile), &results)
	return results, err
}

func unshare(ctx context.Context, dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := append([]string{"--net", "--pid", "--mount-proc", "--kill-child", self}, os.Args[1:]...)
	cmd := exec.CommandContext(ctx, "unshare", args...)
	cmd.Env = append(os.Environ(), isolatedVariable+"="+dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}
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
	s := opts.scenarios[o.Index]
	network, err := newNetwork(ctx, s, opts.corpus, dir)
	if err != nil {
		return fmt.Errorf("build the network: %w", err)
	}
	b := &bench{opts: opts, scenario: s, job: o.Job, network: network, dir: dir}
	var results []result
	if opts.script != "" {
		err = b.runScript(ctx)
	} else {
		results, err = compare(opts.contenders, opts.runs, func(name string, round int) (result, error) {
			return b.measure(ctx, name, round)
		})
	}
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, resultsFile), results)
}
