package replica_test

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The same cases every time, unless the command line asks for others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}
