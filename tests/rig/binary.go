package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var (
	buildArgs = []string{"build", "-buildvcs=false"}
	buildDir  string
)

// Binary returns the path of aptriever, which is built on first use.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// RemoveBinary is for TestMain, after the last test.
func RemoveBinary() { check(os.RemoveAll(buildDir)) }

var build = sync.OnceValues(func() (string, error) {
	module := filepath.Dir(strings.TrimSpace(string(must(exec.Command("go", "env", "GOMOD").Output()))))
	dependOnSources(module)
	buildDir = must(os.MkdirTemp("", "aptriever-rig-"))
	path := filepath.Join(buildDir, "aptriever")
	cmd := exec.Command("go", append(buildArgs, "-o", path, "./cmd/aptriever")...)
	cmd.Dir = module
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building aptriever: %w\n%s", err, output)
	}
	return path, nil
})

// dependOnSources looks at the product's folders, which the tests do not
// import. go test notices, and reuses no result after one of them changes.
func dependOnSources(module string) {
	for _, dir := range []string{"domain", "ports", "adapters", "app", "cmd"} {
		check(filepath.WalkDir(filepath.Join(module, dir), func(string, fs.DirEntry, error) error { return nil }))
	}
}
