package aptconf_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const public = "http://a.example/debian/"

func answering(t *testing.T, status int) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	t.Cleanup(server.Close)
	return server
}

func (m *machine) setUp(daemon string) error {
	u, err := url.Parse(daemon)
	check(m.t, err)
	apt := m.apt()
	files, err := apt.Plan(u)
	if err != nil {
		return err
	}
	return apt.Install(m.t.Context(), files)
}

func (m *machine) expectProxy(target, want string) {
	m.t.Helper()
	if got := m.output("/usr/lib/apt/apt-helper", "auto-detect-proxy", target); !strings.HasPrefix(got, "Using proxy '"+want+"'") {
		m.t.Errorf("got %q, want %s", got, want)
	}
}

// expectForDebootstrap asks with no argument.
func (m *machine) expectForDebootstrap(want string) {
	m.t.Helper()
	if got := m.output(filepath.Join(m.root, "etc/apt/aptriever-detect-proxy")); got != want {
		m.t.Errorf("debootstrap is told %q, want %q", got, want)
	}
}

func TestOnlyPublicHTTPHostsGoToTheDaemon(t *testing.T) {
	m, d := newMachine(t, ""), answering(t, http.StatusOK)
	check(t, m.setUp(d.URL))
	for host := range strings.FieldsSeq("a.example me:pw@a.example:81 10.example 192.0.2.1 172.32.0.1 [2001:db8::1]:81") {
		m.expectProxy("http://"+host+"/debian", d.URL)
	}
	for host := range strings.FieldsSeq("localhost nas NAS.Local:81 a.internal 10.0.0.1 172.31.0.1 192.168.1.1 100.64.0.1 127.0.0.2 [::1] [fd00::1]:81") {
		m.expectProxy("http://"+host+"/debian", "DIRECT")
	}
	m.expectProxy("https://a.example/debian", "DIRECT")
	m.expectForDebootstrap(d.URL)
}

func TestAptGoesDirectWhenTheDaemonIsAwayOrRefuses(t *testing.T) {
	away := answering(t, http.StatusOK)
	away.Close()
	for _, d := range []*httptest.Server{away, answering(t, http.StatusForbidden)} {
		m := newMachine(t, "")
		check(t, m.setUp(d.URL))
		m.expectProxy(public, "DIRECT")
		m.expectForDebootstrap("")
	}
}

func TestAnEarlierProxyIsTheFallback(t *testing.T) {
	for name, c := range map[string]struct{ conf, variable, https, debootstrap string }{
		"a setting":  {conf: `Acquire::http::Proxy "` + parent + `";`, https: parent},
		"a variable": {variable: parent, https: parent},
		"a detector": {conf: `Acquire::http::Proxy-Auto-Detect "@/detect";`, https: "DIRECT", debootstrap: parent},
	} {
		t.Run(name, func(t *testing.T) {
			m, d := newMachine(t, c.conf), answering(t, http.StatusOK)
			m.write("detect", "#!/bin/sh\necho "+parent)
			t.Setenv("http_proxy", c.variable)
			check(t, m.setUp(daemon))
			check(t, m.setUp(d.URL))
			m.expectProxy(public, d.URL)
			m.expectProxy("https://a.example/debian", c.https)
			d.Close()
			m.expectProxy(public, parent)
			m.expectForDebootstrap(c.debootstrap)
		})
	}
}

func TestAStrictUmaskDoesNotLockAptOut(t *testing.T) {
	m := newMachine(t, "")
	defer syscall.Umask(syscall.Umask(0o077))
	check(t, m.setUp(daemon))
	m.expectProxy(public, "DIRECT")
}

func TestUndoIsExact(t *testing.T) {
	m := newMachine(t, `Acquire::http::Proxy "`+parent+`";`, public)
	before := m.files()
	check(t, m.setUp(daemon))
	check(t, m.apt().Uninstall())
	check(t, m.apt().Uninstall())
	if after := m.files(); !maps.Equal(before, after) {
		t.Errorf("before: %q\nafter: %q", before, after)
	}
}

func TestARefusedSetupChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ daemon, file, text string }{
		"somebody else's file": {daemon, "etc/apt/apt.conf.d/zz-aptriever", "// mine"},
		"a later detector":     {daemon, "etc/apt/apt.conf", `Acquire::http::Proxy-Auto-Detect "/bin/true";`},
		"an odd host":          {daemon: "http://it's.example"},
		"https":                {daemon: "https://cache.example"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "")
			if c.file != "" {
				m.write(c.file, c.text)
			}
			before := m.files()
			if err := m.setUp(c.daemon); err == nil || !maps.Equal(before, m.files()) {
				t.Errorf("got %v, and these files: %q", err, m.files())
			}
		})
	}
}

func TestANameIsJudgedByItsAddress(t *testing.T) {
	m, d := newMachine(t, ""), answering(t, http.StatusOK)
	getent := m.write("bin/getent", "#!/bin/sh\ncase $2 in intranet.example) echo 10.9.0.5 STREAM;; *) echo 192.0.2.1 STREAM; esac")
	t.Setenv("PATH", filepath.Dir(getent)+":"+os.Getenv("PATH"))
	check(t, m.setUp(d.URL))
	m.expectProxy("http://intranet.example/apt", "DIRECT")
	m.expectProxy(public, d.URL)
}
