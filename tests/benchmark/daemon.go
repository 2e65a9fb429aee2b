package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	listenTries = 500
	listenPause = 10 * time.Millisecond
	stopGrace   = 5 * time.Second
)

// A daemon is a contender's server, running at the site. The zero value stands for none.
type daemon struct {
	cmd  *exec.Cmd
	kill context.CancelFunc
}

// startDaemon writes the contender's files and returns once its daemon, if any, listens.
func startDaemon(ctx context.Context, c contender) (daemon, error) {
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return daemon{}, err
	}
	for name, text := range c.files {
		if err := writeFile(filepath.Join(c.dir, name), strings.ReplaceAll(text, "@", c.dir)); err != nil {
			return daemon{}, err
		}
	}
	if c.daemon == nil {
		return daemon{}, nil
	}
	logPath := filepath.Join(c.dir, "daemon.log")
	d, err := launch(ctx, c, logPath)
	if err != nil {
		return daemon{}, fmt.Errorf("start %s: %w", c.daemon[0], err)
	}
	if err := awaitListener(ctx); err != nil {
		d.stop()
		logged, _ := os.ReadFile(logPath) // only to explain the error
		return daemon{}, fmt.Errorf("start %s: %w\n%s", c.daemon[0], err, tail(logged, 2000))
	}
	return d, nil
}

func launch(ctx context.Context, c contender, logPath string) (daemon, error) {
	logFile, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return daemon{}, err
	}
	defer logFile.Close()
	ctx, kill := context.WithCancel(ctx)
	cmd := command(ctx, c.daemon...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, logFile, logFile
	cmd.Env = append(environment(c.dir), c.env...)
	if err := cmd.Start(); err != nil {
		kill()
		return daemon{}, err
	}
	return daemon{cmd, kill}, nil
}

// awaitListener asks the kernel, because a trial connection could warm the daemon up.
func awaitListener(ctx context.Context) error {
	for range listenTries {
		sockets, err := output(command(ctx, "ss", "-Hltn", "sport", "=", ":"+daemonPort))
		if err != nil || sockets != "" {
			return err
		}
		time.Sleep(listenPause)
	}
	return fmt.Errorf("nothing listens on %s", daemonAddress)
}

// stop ends the daemon and gives its CPU seconds and peak MiB.
func (d daemon) stop() (cpu, rss float64) {
	if d.cmd == nil {
		return 0, 0
	}
	defer d.kill()
	rss = d.mebibytes("VmHWM")
	_ = d.cmd.Process.Signal(os.Interrupt) // it may have crashed, which the timings show
	defer time.AfterFunc(stopGrace, d.kill).Stop()
	_ = d.cmd.Wait() // peers exit as they please on SIGINT
	return (d.cmd.ProcessState.UserTime() + d.cmd.ProcessState.SystemTime()).Seconds(), rss
}

func (d daemon) startSweep() error { return d.cmd.Process.Signal(unix.SIGUSR1) }

// mebibytes gives a field of the daemon's memory, or 0 if it has ended. It reads /proc because
// rusage would count the memory of this process, which the child shared until its exec.
func (d daemon) mebibytes(field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}
