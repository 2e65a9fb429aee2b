// Package rig is the world that end-to-end tests put aptriever in: generated
// and signed repositories, mirrors that misbehave on demand, a confined real
// apt, and the daemon as a child process. All of it is on loopback, and all of
// it ends with the test that asked for it.
package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// patience bounds every wait. It only turns a hang into a failure, so it is
// far above what a busy machine needs.
const patience = 90 * time.Second

// Need skips the test unless the programs are installed. With
// APTRIEVER_NO_SKIP=1 it fails instead, so that CI cannot pass by skipping.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			giveUp(t, "this test needs "+program+", which is not installed")
		}
	}
}

// NeedRoot is like [Need], for a test that mounts or changes owners.
func NeedRoot(t testing.TB) {
	t.Helper()
	if os.Getuid() != 0 {
		giveUp(t, "this test needs root")
	}
}

func giveUp(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("APTRIEVER_NO_SKIP") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// TempFile writes a file that lasts as long as the test, and returns its path.
func TempFile(t testing.TB, name string, data []byte) string {
	// Not t.TempDir, which is named after the test: apt splits signed-by at commas.
	dir := must(os.MkdirTemp("", "aptriever-rig-"))
	t.Cleanup(func() { check(os.RemoveAll(dir)) })
	return write(filepath.Join(dir, name), data)
}

func write(path string, data []byte) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, data, 0o600))
	return path
}

// check is for errors that mean a broken rig, and say nothing of the product.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
