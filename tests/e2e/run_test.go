package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"aptriever/tests/rig"
)

// A computer has aptriever's command line, and an apt that takes a folder for its root.
type computer struct {
	*site
	dir string
	env []string
}

// newComputer has the site's daemon for its local one, if the site has one.
func newComputer(s *site, sources ...string) *computer {
	rig.Need(s.t, "apt-get")
	c := &computer{site: s, dir: filepath.Dir(rig.TempFile(s.t, "status", nil))}
	for _, dir := range []string{"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt"} {
		c.write(dir+"/.keep", "")
	}
	c.write("etc/apt/sources.list", strings.Join(sources, ""))
	// RES_OPTIONS keeps name servers out of it.
	c.env = []string{"RES_OPTIONS=attempts:0", "APT_CONFIG=" + c.write("root.conf", fmt.Sprintf(`Dir %q; Dir::State::Status "%[1]s/status";
		APT::Architecture "amd64"; APT::Sandbox::User "root"; APT::Update::Error-Mode "any"; Acquire::Retries "0";`, c.dir))}

	config := rig.Config{Listen: "127.0.0.1:0", CacheDir: c.dir + "/cache", StateDir: c.dir + "/state",
		Archives: map[string]rig.Archive{"unused": s.repo.Archive(rig.NewMirror(s.t, s.repo).URL())}}
	if s.daemon != nil {
		config.Listen = s.daemon.Host
	}
	text, err := toml.Marshal(config)
	if err != nil {
		s.t.Fatal(err)
	}
	c.write("aptriever.toml", string(text))
	return c
}

func (c *computer) write(name, text string) string {
	path := filepath.Join(c.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		c.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		c.t.Fatal(err)
	}
	return path
}

func (c *computer) do(command ...string) rig.Result {
	return rig.Run(c.t, "env", slices.Concat(c.env, command)...)
}

func (c *computer) aptriever(command string, args ...string) rig.Result {
	return c.do(append([]string{rig.Binary(c.t), command, "--config", c.dir + "/aptriever.toml"}, args...)...)
}

func (c *computer) run(command ...string) rig.Result {
	return c.aptriever("run", append([]string{"--"}, command...)...)
}

var fetchHello = []string{"sh", "-c", "apt-get update && apt-get download hello && test -s hello*.deb"}

// expectRunCaches checks that a second run needs no package from upstream.
func (c *computer) expectRunCaches(command ...string) {
	c.t.Helper()
	expectSuccess(c.t, c.run(command...), "aptriever: ")
	c.withholdPackages()
	expectSuccess(c.t, c.run(command...), "aptriever: ")
}

func TestRunStartsAPrivateDaemonWhoseCacheLasts(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	newComputer(s, s.repo.Sources(s.seed.URL())).expectRunCaches(fetchHello...)
}

func TestRunUsesTheRunningDaemonAndCountsOnlyItsOwnShare(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	s.withholdPackages()
	got := newComputer(s).run("wget", "--quiet", s.seed.URL()+"/"+s.repo.Path(hello))
	expectSuccess(t, got, "aptriever: 1 file, 64 kB: 0 B fetched, 64 kB saved")
}

func TestRunMakesAptsProxyItsParent(t *testing.T) {
	conf := func(text string) func(*computer, string) {
		return func(c *computer, proxy string) {
			host := strings.Split(c.seed.PublicURL(), "/")[2]
			detector := c.write("detect", "#!/bin/sh\necho "+proxy)
			c.write("etc/apt/apt.conf", strings.NewReplacer("PROXY", proxy, "HOST", host, "DETECTOR", detector).Replace(text))
		}
	}
	each(t, map[string]func(c *computer, proxy string){
		"a setting":  conf(`Acquire::http::Proxy "PROXY";`),
		"one host's": conf(`Acquire::http::Proxy::HOST "PROXY";`),
		"a detector": conf(`Acquire::http::Proxy-Auto-Detect "DETECTOR";`),
		"a variable": func(c *computer, proxy string) { c.env = append(c.env, "http_proxy="+proxy) },
	}, func(t *testing.T, configure func(*computer, string)) {
		s := upstream(t, plan{})
		c := newComputer(s, s.repo.Sources(s.seed.PublicURL()))
		configure(c, rig.NewProxy(t, s.seed).URL)
		c.expectRunCaches(fetchHello...)
	})
}

func TestRunLeavesHTTPSAlone(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{way: byConnect}) // on a port that no tunnel may reach
	c := newComputer(s, s.repo.Sources(s.seed.URL()))
	c.write("etc/apt/apt.conf", `Acquire::https::Verify-Peer "false";`)
	expectSuccess(t, c.run(fetchHello...), "")
}

func TestRunGetsPastSudo(t *testing.T) {
	rig.Need(t, "sudo")
	if os.Getuid() != 0 && os.Getenv("APTRIEVER_NO_SKIP") != "1" {
		t.Skip("this test needs root, for sudo to ask no password")
	}
	each(t, map[string][]string{"as the command": {"sudo"}, "in a script": {"sh", "-c", `sudo "$@"`, "sh"}}, func(t *testing.T, sudo []string) {
		s := start(t, plan{})
		s.sync()
		s.withholdPackages()
		expectSuccess(t, newComputer(s).run(append(sudo, "wget", "--quiet", s.seed.URL()+"/"+s.repo.Path(hello))...), "")
	})
}

func TestRunServesMmdebstrapAndLeavesNoProxyInTheResult(t *testing.T) {
	t.Parallel()
	rig.Need(t, "mmdebstrap")
	s := upstream(t, plan{layout: rig.Layout{Signing: rig.Unsigned}})
	newComputer(s).expectRunCaches("sh", "-c", `mmdebstrap --mode=chrootless --variant=extract --architectures=amd64 \
		--aptopt='APT::Sandbox::User "root"' --include=hello stable root "$0" &&
		test -s root/hello.bin && ! grep -rF "$http_proxy" root`, s.repo.Sources(s.seed.URL()))
}

func TestRunKeepsOutputAndEnding(t *testing.T) {
	type outcome struct {
		script string
		want   rig.Result
	}
	each(t, map[string]outcome{
		"streams":       {`echo in | "$@" sh -c 'cat; echo err >&2; echo three >&3' 3>&1`, rig.Result{Output: "in\nerr\nthree\n"}},
		"an exit":       {`exec "$@" sh -c 'exit 42'`, rig.Result{Exit: 42}},
		"a signal":      {`exec "$@" sh -c 'kill $$'`, rig.Result{Exit: -1}},
		"an interrupt":  {`exec "$@" sh -c 'trap "exit 7" INT; kill -INT $PPID; while sleep 0.01; do :; done'`, rig.Result{Exit: 7}},
		"no such thing": {`exec "$@" no-such-command 2>/dev/null`, rig.Result{Exit: 127}},
	}, func(t *testing.T, o outcome) {
		c := newComputer(upstream(t, plan{}))
		if got := c.do("sh", "-c", o.script, "sh", rig.Binary(t), "run", "--quiet", "--config", c.dir+"/aptriever.toml", "--"); got != o.want {
			t.Errorf("got %+v, want %+v", got, o.want)
		}
	})
}
