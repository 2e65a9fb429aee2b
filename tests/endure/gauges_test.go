package endure_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"aptriever/tests/rig"
)

// metric reads one of the daemon's metrics that has no labels.
func (s *site) metric(name string) float64 {
	s.t.Helper()
	return s.figure(rig.Get(s.t, s.daemon.URL+"/metrics").Body, name)
}

// peakMemory gives the most bytes that the daemon has had resident, by the kernel's count.
func (s *site) peakMemory() float64 {
	s.t.Helper()
	processes, _ := filepath.Glob("/proc/[0-9]*") // only the trial's own are seen
	for _, process := range processes {
		if dir, _ := os.Readlink(process + "/cwd"); dir == s.daemon.Dir {
			status, err := os.ReadFile(process + "/status")
			sure(s.t, err)
			return 1024 * s.figure(status, "VmHWM:")
		}
	}
	s.t.Fatal("the daemon has ended")
	return 0
}

// figure gives the number that follows a name at the start of a line.
func (s *site) figure(text []byte, name string) float64 {
	s.t.Helper()
	match := regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindSubmatch(text)
	if match == nil {
		s.t.Fatalf("there is no %s in:\n%s", name, text)
	}
	value, err := strconv.ParseFloat(string(match[1]), 64)
	sure(s.t, err)
	return value
}

// An inventory counts what lies in the daemon's folders.
type inventory struct {
	Blobs, Drafts, Temporary, Records int
	Bytes                             int
}

func (s *site) inventory() (found inventory) {
	for _, dir := range []string{s.daemon.Config.CacheDir, s.daemon.Config.StateDir} {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				found.add(path, entry)
			}
			return nil // files come and go under a daemon at work
		})
	}
	return found
}

func (i *inventory) add(path string, entry fs.DirEntry) {
	if info, err := entry.Info(); err == nil {
		i.Bytes += int(info.Size())
	}
	switch {
	case strings.Contains(path, "/blobs/"):
		i.Blobs++
	case strings.Contains(path, "/drafts/SHA256-"):
		i.Drafts++
	case strings.Contains(path, "/records/"):
		i.Records++
	case entry.Name() != "CACHEDIR.TAG":
		i.Temporary++
	}
}
