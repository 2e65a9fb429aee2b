package aptconf_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aptriever/adapters/aptconf"
	"aptriever/tests/rig"
)

// A machine is a root folder that the real apt takes for its own, by way of APT_CONFIG.
type machine struct {
	t    *testing.T
	root string
}

func newMachine(t *testing.T, conf string, sources ...string) *machine {
	rig.Need(t, "apt-config", "apt-get")
	m := &machine{t, filepath.Dir(rig.TempFile(t, "status", nil))}
	check(t, os.Chmod(m.root, 0o755)) // for apt's own user
	for _, name := range []string{"http_proxy", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"} {
		t.Setenv(name, "")
		check(t, os.Unsetenv(name))
	}
	t.Setenv("RES_OPTIONS", "attempts:0") // No name server is asked.
	t.Setenv("APT_CONFIG", m.write("root.conf", `Dir "@"; Dir::State::Status "@/status";`))
	m.write("etc/apt/apt.conf.d/50site", conf)
	for i, source := range sources {
		m.write(fmt.Sprintf("etc/apt/sources.list.d/%d.list", i), "deb "+source+" stable main\n")
	}
	return m
}

// write makes an executable file, in whose text "@" stands for the root.
func (m *machine) write(name, text string) string {
	path := filepath.Join(m.root, name)
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(m.t, os.WriteFile(path, []byte(strings.ReplaceAll(text, `"@`, `"`+m.root)), 0o755))
	return path
}

func (m *machine) apt() *aptconf.Apt {
	m.t.Helper()
	apt, err := aptconf.Ask(m.t.Context())
	check(m.t, err)
	return apt
}

// files describes everything under the root.
func (m *machine) files() map[string]string {
	files := map[string]string{}
	check(m.t, filepath.WalkDir(m.root, func(path string, entry fs.DirEntry, err error) error {
		check(m.t, err)
		info, err := entry.Info()
		text, _ := os.ReadFile(path) // A folder has none.
		files[path] = info.Mode().String() + string(text)
		return err
	}))
	return files
}

func (m *machine) output(program string, args ...string) string {
	m.t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (m *machine) expectOption(name, want string) {
	m.t.Helper()
	if got := m.output("sh", "-c", `eval "$(apt-config shell value "$0")"; echo "$value"`, name); got != want {
		m.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
