package rig

import (
	"bytes"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A Process is a child that does not outlive its test.
type Process struct {
	cmd    *exec.Cmd
	output transcript
	done   chan struct{}
}

// A Result is how a process ended.
type Result struct {
	Exit   int    // -1 if a signal ended it
	Output string // standard output and standard error
}

// Run runs a program to its end, in a clean environment and an empty folder.
func Run(t testing.TB, program string, args ...string) Result {
	t.Helper()
	Need(t, program)
	return spawn(t, t.TempDir(), nil, program, args...).Wait()
}

// spawn passes on nothing of this machine's environment but PATH: a proxy
// variable in particular would send a test's traffic elsewhere.
func spawn(t testing.TB, dir string, env []string, program string, args ...string) *Process {
	p := &Process{cmd: exec.Command(program, args...), done: make(chan struct{})}
	p.cmd.Dir = dir
	p.cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C"}, env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	// Pdeathsig covers a test binary that dies without cleaning up.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	check(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Result carries the outcome.
		close(p.done)
	}()
	t.Cleanup(func() { p.Signal(syscall.SIGKILL) })
	return p
}

// Wait waits for the end, and brings it about if the process hangs.
func (p *Process) Wait() Result {
	select {
	case <-p.done:
		return Result{p.cmd.ProcessState.ExitCode(), p.output.String()}
	case <-time.After(patience):
		must(p.output.Write([]byte("\n(killed: it did not end)\n")))
		return p.Signal(syscall.SIGKILL)
	}
}

// Signal signals the process and its children, as a terminal does, and waits for the end.
func (p *Process) Signal(signal syscall.Signal) Result {
	if p.running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, signal) // It may have just ended.
	}
	return p.Wait()
}

func (p *Process) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// A transcript can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
