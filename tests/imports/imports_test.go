package imports

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var root = os.DirFS("../..")

func TestModuleKeepsTheRules(t *testing.T) {
	for layer := range mayImport {
		for _, name := range goFiles(t, layer) {
			found, err := violations(name, read(t, name))
			if err != nil {
				t.Error(err)
			}
			for _, violation := range found {
				t.Error(violation)
			}
		}
	}
}

func TestTopLevel(t *testing.T) {
	want := []string{
		"adapters", "app", "cmd", "docs", "domain", "ports", "tests",
		"CONTEXT.md", "README.md", "Taskfile.yml", "go.mod", "go.sum",
	}
	for _, name := range want {
		if _, err := fs.Stat(root, name); err != nil {
			t.Errorf("the top level lacks %s", name)
		}
	}
	entries, err := fs.ReadDir(root, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && !slices.Contains(want, name) && !gitIgnores(t, name) {
			t.Errorf("%s does not belong at the top level", name)
		}
	}
}

func TestRulesCatchWhatTheyShould(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"domain/a/a.go", `import ("aptriever/domain/b"; "net/netip"; "net/url"; "encoding/hex")`, ""},
		{"domain/a/a.go", `import "time"; func f(a, b time.Time) bool { return a.After(b) }`, ""},
		{"domain/a/a.go", `import "math/rand/v2"; var r *rand.Rand = rand.New(rand.NewPCG(1, 2))`, ""},
		{"domain/a/a_test.go", `import ("os"; "aptriever/app")`, ""},
		{"domain/a/a.go", `import "os"`, "imports os"},
		{"domain/a/a.go", `import "net/http"`, "imports net/http"},
		{"domain/a/a.go", `import "sync/atomic"`, "imports sync/atomic"},
		{"domain/a/a.go", `import "crypto/rand"`, "imports crypto/rand"},
		{"domain/a/a.go", `import . "time"`, "dot import"},
		{"domain/a/a.go", `import clock "time"; var now = clock.Now`, "uses time.Now"},
		{"domain/a/a.go", `import "math/rand/v2"; var n = rand.IntN(6)`, "uses math/rand/v2.IntN"},
		{"domain/a/a.go", `func f() { go f() }`, "goroutine"},
		{"domain/a/a.go", `import "aptriever/ports"`, "must not import ports"},
		{"ports/a.go", `import ("net"; "aptriever/domain/a")`, ""},
		{"ports/a.go", `import "aptriever/app"`, "must not import app"},
		{"app/a.go", `import "aptriever/adapters/a"`, "must not import adapters/a"},
		{"app/a.go", `import "aptriever/tests/a"`, "must not import tests/a"},
		{"adapters/a/a.go", `import ("aptriever/ports"; "aptriever/adapters/a/inner")`, ""},
		{"adapters/a/a.go", `import "aptriever/adapters/internal/shared"`, ""},
		{"adapters/a/a.go", `import "aptriever/adapters/ab"`, "must not import another"},
		{"adapters/a/a.go", `import "aptriever/app"`, "must not import app"},
		{"cmd/a/a.go", `import ("aptriever/app"; "aptriever/adapters/a")`, ""},
	} {
		found, err := violations(c.file, []byte("package a; "+c.source))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(found, "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: got %q, want %q", c.file, c.source, got, c.want)
		}
	}
}

func goFiles(t *testing.T, dir string) (names []string) {
	t.Helper()
	err := fs.WalkDir(root, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case path.Ext(name) == ".go":
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return names
}

// gitIgnores tells build products from files that would be committed.
func gitIgnores(t *testing.T, name string) bool {
	t.Helper()
	return slices.ContainsFunc(strings.Fields(string(read(t, ".gitignore"))), func(pattern string) bool {
		matches, _ := path.Match(strings.Trim(pattern, "/"), name)
		return matches
	})
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
