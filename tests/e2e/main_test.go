// Package e2e_test judges aptriever from outside: real apt on one side, signed
// test repositories on the other, and nothing but loopback in between.
package e2e_test

import (
	"flag"
	"os"
	"testing"

	"go.uber.org/goleak"

	"aptriever/tests/rig"
)

func TestMain(m *testing.M) {
	// Many of these tests mostly wait, so one per core would leave the cores
	// idle. The command line is parsed later, and still overrides this.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(exit int) {
		rig.RemoveBinary()
		os.Exit(exit)
	}))
}

// each runs the cases of a table in parallel, with one another and with other tests.
func each[Case any](t *testing.T, cases map[string]Case, test func(*testing.T, Case)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}
