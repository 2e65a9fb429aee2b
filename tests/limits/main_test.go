// Package limits_test tries each stated limit from both sides, and jobs of ten times the usual size, on the real
// binary under a cap on memory and processor time. They are benchmarks, so go test runs them only when asked:
//
//	go test -bench . -benchtime 1x ./tests/limits
package limits_test

import (
	"os"
	"testing"

	"aptriever/tests/rig"
)

func TestMain(m *testing.M) {
	exit := m.Run()
	rig.RemoveBinary()
	os.Exit(exit)
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
