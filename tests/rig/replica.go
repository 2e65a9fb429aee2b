package rig

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// A Job is a run of aptriever sync or get with --json.
type Job struct {
	*Process
	t      testing.TB
	stdout string
}

// An Outcome is how a job ended. Its Output is standard error alone.
type Outcome struct {
	Result
	Summary
	t testing.TB
}

// A Summary is what --json prints.
type Summary struct {
	Kind string `json:"kind"`
	Counts
	ReceivedBytes int `json:"received_bytes"`
	Failures      []struct {
		Name   string `json:"name"`
		Reason string `json:"reason"`
	} `json:"failures"`
	Files []struct {
		Name   string `json:"name"`
		Size   int    `json:"size"`
		Action string `json:"action"`
	} `json:"files"`
}

// Counts are of files.
type Counts struct {
	New      int `json:"new"`
	Changed  int `json:"changed"`
	Current  int `json:"current"`
	Removed  int `json:"removed"`
	Obsolete int `json:"obsolete"`
	Failed   int `json:"failed"`
}

// Fetch runs aptriever get to its end.
func Fetch(t testing.TB, args ...string) Outcome {
	t.Helper()
	return StartJob(t, "get", args...).Outcome()
}

// StartJob starts sync or get, for a test that acts while it runs.
func StartJob(t testing.TB, command string, args ...string) *Job {
	t.Helper()
	stdout := filepath.Join(t.TempDir(), "summary.json")
	script := []string{"-c", `exec "$@" > "$0"`, stdout, Binary(t), command, "--json"}
	return &Job{StartConfined(t, "sh", append(script, args...)...), t, stdout}
}

// StartConfined starts a program in an empty folder. Any aptriever that it runs trusts the rig's CA, and has no pools.
func StartConfined(t testing.TB, program string, args ...string) *Process {
	t.Helper()
	Need(t, program)
	unused := Archive{Mirrors: []string{NewMirror(t, Files(nil)).URL()}}
	config := must(toml.Marshal(map[string]any{"discovery": false, "archives": map[string]Archive{"unused": unused}}))
	return spawn(t, t.TempDir(), []string{
		"APTRIEVER_CONFIG=" + TempFile(t, "aptriever.toml", config),
		"SSL_CERT_FILE=" + TempFile(t, "ca.pem", certificatePEM(authority())),
		"GORACE=atexit_sleep_ms=0",
	}, program, args...)
}

// Outcome waits for the end. A job that printed nothing has an empty summary.
func (j *Job) Outcome() Outcome {
	j.t.Helper()
	o := Outcome{Result: j.Wait(), t: j.t}
	if printed := must(os.ReadFile(j.stdout)); len(printed) > 0 {
		if err := json.Unmarshal(printed, &o.Summary); err != nil {
			j.t.Fatalf("--json printed %.500q: %v\n%s", printed, err, o.Output)
		}
	}
	return o
}

// OK fails the test unless the job succeeded.
func (o Outcome) OK() Outcome {
	o.t.Helper()
	if o.Exit != 0 {
		o.t.Fatalf("aptriever exited with %d: %+v\n%s", o.Exit, o.Summary, o.Output)
	}
	return o
}

// Expect fails the test unless the job counted so, and exited with 1 if anything failed and else with 0.
func (o Outcome) Expect(want Counts) {
	o.t.Helper()
	if o.Counts != want || o.Exit != min(want.Failed, 1) {
		o.t.Fatalf("aptriever exited with %d after %+v\nwant %+v\n%s", o.Exit, o.Counts, want, o.Output)
	}
}

// A Tree is the files under a folder at one time, by path, without aptriever's state.
type Tree map[string]TreeFile

// A TreeFile is equal to an earlier one if the file was neither written nor replaced in between.
type TreeFile struct {
	Data     string // of a symbolic link, its target
	Modified time.Time
	Inode    uint64
}

// Snapshot reads a folder. One that does not exist is empty.
func Snapshot(dir string) Tree {
	tree := Tree{}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case os.IsNotExist(err) && path == dir:
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".aptriever":
			return fs.SkipDir
		case !entry.IsDir():
			tree[must(filepath.Rel(dir, path))] = treeFile(path, must(entry.Info()))
		}
		return nil
	}))
	return tree
}

func treeFile(path string, info fs.FileInfo) TreeFile {
	f := TreeFile{Modified: info.ModTime(), Inode: info.Sys().(*syscall.Stat_t).Ino}
	if info.Mode().IsRegular() {
		f.Data = string(must(os.ReadFile(path)))
	} else {
		f.Data, _ = os.Readlink(path) // Anything else has no content.
	}
	return f
}

// Names returns the paths in order.
func (tree Tree) Names() []string { return slices.Sorted(maps.Keys(tree)) }

// Contents returns each file's bytes.
func (tree Tree) Contents() map[string]string {
	contents := map[string]string{}
	for name, f := range tree {
		contents[name] = f.Data
	}
	return contents
}

// Files returns a repository of plain files, for a [Mirror] to serve.
func Files(contents map[string]string) *Generation {
	g := &Generation{date: time.Now().AddDate(0, -1, 0), files: map[string]file{}}
	for name, data := range contents {
		g.put(name, []byte(data))
	}
	return g
}

// Current makes a generation a [Repository] that never changes.
func (g *Generation) Current() *Generation { return g }

// Noise returns bytes that do not compress, the same for the same seed and size.
func Noise(seed string, size int) string { return string(Package{Name: seed, Size: size}.payload()) }
