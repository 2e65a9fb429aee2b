// The package has no race detector in it, so that run would only repeat the other.
//go:build !race

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

const packaging = "../../cmd/aptriever/packaging/"

// buildPackage runs what task package does, for this machine's architecture.
func buildPackage(t *testing.T) string {
	dir := t.TempDir()
	build := exec.Command(packaging+"build.sh", dir, runtime.GOARCH)
	build.Env = append(os.Environ(), "VERSION=1.0", "MAINTAINER=Test <test@aptriever.example>")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "aptriever_1.0_"+runtime.GOARCH+".deb")
}

func TestThePackage(t *testing.T) {
	t.Parallel()
	rig.NeedRoot(t)
	rig.Need(t, "git", "dpkg", "adduser", "lintian", "systemd-analyze", "unshare", "setpriv", "ip", "wget", "man")
	deb := buildPackage(t)
	t.Run("has no error for lintian", func(t *testing.T) {
		expectSuccess(t, rig.Run(t, "lintian", "--fail-on", "error", deb), "")
	})
	t.Run("installs, serves, upgrades and purges", func(t *testing.T) {
		script, err := filepath.Abs("testdata/package-life.sh")
		sure(t, err)
		expectSuccess(t, rig.Run(t, "unshare", "--mount", "--net", "--pid", "--kill-child", "bash", script, deb), "all is well")
	})
}

func TestTheExampleConfigurationIsValidWithEveryLineOn(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(packaging + "aptriever.toml")
	sure(t, err)
	all := strings.NewReplacer("\n# ", "\n# ", "\n#\n", "\n", "\n#", "\n").Replace(string(text))
	expectSuccess(t, rig.Run(t, rig.Binary(t), "check", rig.TempFile(t, "all.toml", []byte(all))), "is valid")
}
