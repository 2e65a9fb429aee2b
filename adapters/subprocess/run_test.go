package subprocess_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"aptriever/adapters/subprocess"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// passedOn has the command signal its parent, and end with 7 once that comes back.
func passedOn(signal string) []string {
	return []string{"sh", "-c", "trap 'exit 7' " + signal + "; kill -" + signal + " $PPID; while sleep 0.01; do :; done"}
}

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		command []string
		want    subprocess.Ending
		failed  bool
	}{
		"a variable":     {command: []string{"sh", "-c", "exit $status"}, want: subprocess.Ending{Status: 42}},
		"killed":         {command: []string{"sh", "-c", "kill $$"}, want: subprocess.Ending{Status: 143, Signal: syscall.SIGTERM}},
		"TERM":           {command: passedOn("TERM"), want: subprocess.Ending{Status: 7}},
		"USR1":           {command: passedOn("USR1"), want: subprocess.Ending{Status: 7}},
		"not found":      {[]string{"no-such-command"}, subprocess.Ending{Status: 127}, true},
		"not executable": {[]string{os.DevNull}, subprocess.Ending{Status: 126}, true},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := subprocess.Run(c.command, []string{"status=42"}, t.TempDir())
			if got != c.want || (err != nil) != c.failed {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestSudoIsAskedToKeepTheVariables(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "it's here")
	if err := os.Mkdir(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, "sudo"), []byte("#!/bin/sh\n[ \"$*\" = '--preserve-env=a,b -n true' ]"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for _, command := range [][]string{{"sudo", "-n", "true"}, {"sh", "-c", "sudo -n true"}} {
		if got, err := subprocess.Run(command, []string{"a=1", "b="}, t.TempDir()); got.Status != 0 {
			t.Errorf("%q: got %+v, %v", command, got, err)
		}
	}
}
