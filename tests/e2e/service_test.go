package e2e_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"aptriever/tests/rig"
)

func TestTheDaemonNotifiesSystemdAndEndsAtASecondInterrupt(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Stall(0))})
	s.daemon.Stop()
	systemd, err := net.ListenPacket("unixgram", filepath.Dir(rig.TempFile(t, "empty", nil))+"/notify")
	sure(t, err)
	defer systemd.Close()
	daemon := exec.CommandContext(t.Context(), rig.Binary(t), "serve", "--config", s.configFile())
	daemon.Env = []string{"NOTIFY_SOCKET=" + systemd.LocalAddr().String()}
	sure(t, daemon.Start())
	expectNotice(t, systemd, "READY=1")

	// An answer under way keeps the daemon from ending by itself.
	client, err := net.Dial("tcp", s.daemon.Host)
	sure(t, err)
	defer client.Close()
	_, err = io.WriteString(client, raw("GET", s.target(hello)))
	sure(t, err)
	rig.Eventually(t, "the mirror is asked", func() bool { return len(s.seed.Requests("")) > 0 })

	sure(t, daemon.Process.Signal(os.Interrupt))
	expectNotice(t, systemd, "STOPPING=1")
	sure(t, daemon.Process.Signal(os.Interrupt))
	if err := daemon.Wait(); daemon.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
}

func expectNotice(t *testing.T, systemd net.PacketConn, want string) {
	t.Helper()
	sure(t, systemd.SetDeadline(time.Now().Add(time.Minute)))
	notice := make([]byte, 100)
	if n, _, err := systemd.ReadFrom(notice); string(notice[:n]) != want {
		t.Fatalf("got %q, want %q: %v", notice[:n], want, err)
	}
}

func TestEachShellCompletesCommandsAndFlags(t *testing.T) {
	each(t, map[string]string{
		"bash": `source <("$0" completion bash)
			try() { COMP_WORDS=(aptriever "$@") COMP_CWORD=$#; _aptriever; echo "${COMPREPLY[@]}"; }; try ver; try serve --lis`,
		"fish": `$argv[1] completion fish | source; complete -C 'aptriever ver'; complete -C 'aptriever serve --lis'`,
		// zsh completes only at a terminal, so its helpers are stood in for.
		"zsh": `compdef() { :; }; _describe() { print ${(P)2}; }; _arguments() { print -- $@; }; source <("$0" completion zsh)
			try() { words=(aptriever "$@") CURRENT=$(($# + 1)); _aptriever; }; try ver; try serve --lis`,
	}, func(t *testing.T, script string) {
		got := rig.Run(t, filepath.Base(t.Name()), "-c", script, rig.Binary(t))
		expectSuccess(t, got, "verify")
		expectSuccess(t, got, "--listen")
	})
}
