package world

import (
	"context"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "APTRIEVER_WORLD_DIR"

// Isolate makes a command that runs a copy of this program in network, mount and process
// namespaces of its own, so whatever it starts or mounts ends with it. dir is for its files.
func Isolate(ctx context.Context, dir string, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "unshare", append([]string{"--net", "--pid", "--mount-proc", "--kill-child", self}, args...)...)
	cmd.Env = append(os.Environ(), isolatedVariable+"="+dir, "TMPDIR="+dir)
	cmd.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}
	return cmd, nil
}

// Isolated gives the folder if this is such a copy. The variable alone is not
// trusted: a stray one would have the machine's own /etc/hosts mounted over.
func Isolated() (dir string, ok bool) {
	dir = os.Getenv(isolatedVariable)
	return dir, dir != "" && os.Getpid() == 1
}
