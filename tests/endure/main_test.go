// Package endure_test puts the daemon through crashes, bad disks, crowds and time. The trials take minutes and need
// root, so they run only with -endure. docs/trust.md has their method and results.
package endure_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"aptriever/tests/world"
)

const (
	kB  = 1000
	MB  = 1000 * kB
	MiB = 1 << 20
)

var endure = flag.Bool("endure", false, "run the trials")

func TestMain(m *testing.M) {
	flag.Parse()
	if !*endure {
		return
	}
	if err := runIsolated(m); err != nil {
		fmt.Fprintln(os.Stderr, "endure:", err)
		os.Exit(1)
	}
}

// runIsolated runs the trials in a copy of this program, whose ports, mounts and processes are its own.
func runIsolated(m *testing.M) error {
	if _, isolated := world.Isolated(); isolated {
		if err := exec.Command("ip", "link", "set", "lo", "up").Run(); err != nil {
			return err
		}
		m.Run()
		return nil
	}
	dir, err := os.MkdirTemp("", "aptriever-endure-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	trials, err := world.Isolate(context.Background(), dir, os.Args[1:]...)
	if err != nil {
		return err
	}
	trials.Stdout, trials.Stderr = os.Stdout, os.Stderr
	return trials.Run()
}

func sure(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
