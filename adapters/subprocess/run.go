// Package subprocess runs a command as if the user had typed it: same streams, same signals, same ending.
package subprocess

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// An Ending is how a command ended.
type Ending struct {
	Status int            // as a shell reports it
	Signal syscall.Signal // that killed it; 0: none
}

// Run runs a command to its end with some more variables, which also get past sudo. It may put a file in dir.
// An error means that the command did not start, and comes with the status that a shell gives for that.
func Run(command, variables []string, dir string) (Ending, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), variables...)
	if err := carryPastSudo(cmd, variables, dir); err != nil {
		return failure(err), err
	}
	signals := catchSignals()
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return failure(err), err
	}
	return wait(cmd, signals), nil
}

func failure(err error) Ending {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return Ending{Status: 127}
	}
	return Ending{Status: 126}
}

// catchSignals leaves alone what is ignored, as under nohup, so that the command ignores it too.
func catchSignals() chan os.Signal {
	passed := []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2}
	signals := make(chan os.Signal, len(passed))
	for _, s := range passed {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

func wait(cmd *exec.Cmd, signals <-chan os.Signal) Ending {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return endingOf(cmd.ProcessState.Sys().(syscall.WaitStatus))
		case s := <-signals:
			if !typed(s) {
				_ = cmd.Process.Signal(s) // It may have just ended.
			}
		}
	}
}

// typed reports whether a signal is likely from the keyboard. Then the command has it
// already, and many programs take a second one for an order to skip cleaning up.
func typed(s os.Signal) bool {
	if s != unix.SIGINT && s != unix.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

func endingOf(status syscall.WaitStatus) Ending {
	if status.Signaled() {
		return Ending{128 + int(status.Signal()), status.Signal()}
	}
	return Ending{Status: status.ExitStatus()}
}

// Exit ends this process in the same way. A shell leaves a loop only if its child was killed by the interrupt.
func (e Ending) Exit() {
	switch e.Signal {
	case unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGKILL: // Go answers the others with a stack dump, or not at all.
		signal.Reset(e.Signal)
		_ = unix.Kill(os.Getpid(), e.Signal)
		time.Sleep(time.Second) // Another thread may get the signal.
	}
	os.Exit(e.Status)
}
