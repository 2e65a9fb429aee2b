package limits_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

// The kernel ends a daemon that passes one of these.
const (
	memoryCap     = 1 << 30
	cpuSecondsCap = 60
)

// A process is the daemon as the kernel sees it.
type process int

// processOf finds the child that works in the daemon's folder.
func processOf(b *testing.B, d *rig.Daemon) process {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // its thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			if dir, _ := os.Readlink("/proc/" + child + "/cwd"); dir == d.Dir {
				pid, err := strconv.Atoi(child)
				must(b, err)
				return process(pid)
			}
		}
	}
	b.Fatal("the daemon has ended")
	return 0
}

func (p process) limit(b *testing.B, resource int, most uint64) {
	must(b, unix.Prlimit(int(p), resource, &unix.Rlimit{Cur: most, Max: most}, nil))
}

// measure reports what some work costs the daemon, beside the time that it takes.
func (p process) measure(b *testing.B, work func()) {
	must(b, os.WriteFile(p.file("clear_refs"), []byte("5"), 0)) // starts the peak anew
	user, system := p.cpuSeconds(b)
	b.ResetTimer()
	work()
	b.StopTimer()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds(), "wall-s")
	userAfter, systemAfter := p.cpuSeconds(b)
	b.ReportMetric(userAfter-user, "user-s")
	b.ReportMetric(systemAfter-system, "system-s")
	b.ReportMetric(p.peakMebibytes(b), "peak-MiB")
}

func (p process) cpuSeconds(b *testing.B) (user, system float64) {
	const ticksPerSecond = 100
	stat, err := os.ReadFile(p.file("stat"))
	must(b, err)
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:15], " "), &user, &system)
	must(b, err)
	return user / ticksPerSecond, system / ticksPerSecond
}

func (p process) peakMebibytes(b *testing.B) float64 {
	status, err := os.ReadFile(p.file("status"))
	must(b, err)
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(figure, &kibibytes)
	must(b, err)
	return kibibytes / 1024
}

func (p process) file(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }
