package aptconf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aptriever/adapters/aptconf"
	"aptriever/domain/config"
)

const (
	parent = "http://parent.example:3128"
	other  = "http://other.example:8080"
	daemon = "http://127.0.0.1:1"
)

func (m *machine) routes() *aptconf.Routes {
	m.t.Helper()
	routes, err := m.apt().Routes(m.t.Context())
	check(m.t, err)
	return routes
}

// detour leaves the test in the environment that a command gets.
func (m *machine) detour() []string {
	m.t.Helper()
	env, err := m.routes().Detour(daemon, m.t.TempDir())
	check(m.t, err)
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		m.t.Setenv(name, value)
	}
	return env
}

func TestAptsProxyBecomesTheParent(t *testing.T) {
	both := config.Proxy{HTTP: parent, HTTPS: parent}
	for name, c := range map[string]struct {
		conf, variable string
		want           config.Proxy
	}{
		"a setting":              {conf: `acquire::HTTP::proxy "` + parent + `";`, variable: other, want: both},
		"a variable":             {variable: parent, want: both},
		"a detector":             {conf: `Acquire::http::Proxy-Auto-Detect "@/detect";`, want: both},
		"a detector, old name":   {conf: `Acquire::http::ProxyAutoDetect "@/detect";`, want: both},
		"another for https":      {`Acquire::https::Proxy "` + other + `";`, parent, config.Proxy{HTTP: parent, HTTPS: other}},
		"but for one host":       {`Acquire::http::Proxy::b.example "DIRECT";`, parent, config.Proxy{HTTP: parent, HTTPS: parent, Except: "b.example"}},
		"SOCKS for one host":     {`Acquire::http::Proxy::a.example "socks5h://tor.example";`, parent, both},
		"for one host only":      {conf: `Acquire::http::Proxy::a.example "` + parent + `";`, want: config.Proxy{HTTP: parent, HTTPS: parent, Except: "b.example,ftp.debian.org"}},
		"false is DIRECT":        {`Acquire::http::Proxy "false";`, parent, config.Proxy{Except: "a.example,b.example,ftp.debian.org"}},
		"DIRECT beats variables": {`Acquire::http::Proxy "DIRECT";`, parent, config.Proxy{Except: "a.example,b.example,ftp.debian.org"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.conf, "http://a.example/debian", "http://b.example:81/debian")
			m.write("detect", "#!/bin/sh\necho "+parent)
			t.Setenv("http_proxy", c.variable)
			if got := m.routes().Parent(); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestASOCKSProxyIsNotGoneAround(t *testing.T) {
	m := newMachine(t, `Acquire::http::Proxy "socks5h://tor.example";`)
	if _, err := m.apt().Routes(t.Context()); err == nil {
		t.Error("no error")
	}
}

func TestWithNoProxyVariablesAreEnough(t *testing.T) {
	if got := newMachine(t, "", "http://a.example/debian").detour(); !slices.Equal(got, []string{"http_proxy=" + daemon, "https_proxy="}) {
		t.Errorf("got %q", got)
	}
}

func TestADetourHasTheLastWordAndKeepsAllElse(t *testing.T) {
	m := newMachine(t, `Part "kept"; Acquire::http::Proxy::same.example "`+parent+`";
		Acquire::http::Proxy::own.example "`+other+`"; Acquire::http::Proxy-Auto-Detect "@/detect";`,
		"http://same.example/debian", "http://near.example/debian")
	m.write("etc/apt/apt.conf", `Main "kept"; Acquire::http::Proxy "`+parent+`";`)
	m.write("detect", "#!/bin/sh\ncase $1 in *near*) echo DIRECT; esac")
	m.detour()
	m.detour() // as when one run is inside another
	for name, want := range map[string]string{
		"Dir": m.root, "Part": "kept", "Main": "kept",
		"Acquire::http::Proxy":                "",
		"Acquire::http::Proxy-Auto-Detect":    "",
		"Acquire::http::Proxy::same.example":  daemon,
		"Acquire::http::Proxy::own.example":   other,
		"Acquire::http::Proxy::near.example":  "DIRECT",
		"Acquire::https::Proxy":               parent,
		"Acquire::https::Proxy::same.example": parent,
	} {
		m.expectOption(name, want)
	}
}

func TestADetourKeepsAPasswordFromOtherUsers(t *testing.T) {
	newMachine(t, `Acquire::http::Proxy "http://me:secret@parent.example";`).detour()
	info, err := os.Stat(filepath.Join(filepath.Dir(os.Getenv("APT_CONFIG")), "last.conf"))
	if err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestSourcesComeOnceAndWithoutPasswords(t *testing.T) {
	m := newMachine(t, "", "https://me:secret@vendor.example/apt", "http://a.example/debian")
	m.write("etc/apt/sources.list.d/new.sources", "Types: deb deb-src\nURIs: https://b.example:8443/x\nSuites: one two\nComponents: main\n")
	got, err := m.apt().Sources(t.Context(), "https")
	if fmt.Sprint(got) != "[https://b.example:8443/x/ https://vendor.example/apt/]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAMachineWithoutAptHasOnlyItsVariables(t *testing.T) {
	m := newMachine(t, "")
	t.Setenv("PATH", m.root)
	t.Setenv("http_proxy", parent)
	if got := m.routes().Parent().HTTP; got != parent {
		t.Errorf("the parent is %q", got)
	}
	if _, err := m.apt().Installed(); err == nil {
		t.Error("setup would go ahead")
	}
}
