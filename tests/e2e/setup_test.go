package e2e_test

import (
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// aptFiles describes all of a computer's /etc.
func (c *computer) aptFiles() string {
	return c.do("find", c.dir+"/etc", "-printf", `%p %m\n`, "-type", "f", "-exec", "cat", "{}", ";").Output
}

// The source's name must not look private, so only a proxy can resolve it: apt's
// earlier one stands for the direct way.
func TestAfterSetupAptWorksWithAndWithoutTheDaemon(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	s.startBehindProxy(s.seed)
	c, earlier := newComputer(s, s.repo.Sources(s.seed.PublicURL())), rig.NewProxy(t, s.seed)
	c.write("etc/apt/apt.conf.d/01proxy", `Acquire::http::Proxy "`+earlier.URL+`";`)
	expectSuccess(t, c.aptriever("setup"), s.daemon.URL)

	expectSuccess(t, c.do(fetchHello...), "")
	expectNone(t, "apt went around the daemon", earlier.Requests(""))
	s.daemon.Stop()
	expectSuccess(t, c.do(fetchHello...), "")
}

func TestAfterSetupAPrivateHostIsReachedDirectly(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	c := newComputer(s, s.repo.Sources(s.seed.URL()))
	expectSuccess(t, c.aptriever("setup", s.daemon.URL), "")
	s.sync()
	s.withholdPackages()
	expectFailure(t, c.do(fetchHello...))
}

func TestAfterSetupDebootstrapWorksWithAndWithoutTheDaemon(t *testing.T) {
	t.Parallel()
	rig.Need(t, "debootstrap")
	s := start(t, plan{})
	c := newComputer(s)
	// The test repository has no base system, so a script of our own says what to fetch.
	script := c.write("suite", "mirror_style release\ndownload_style apt\nwork_out_debs() { required=hello; }\n")
	debootstrap := []string{"debootstrap", "--download-only", "--no-resolve-deps", "--arch=amd64",
		"--keyring=" + s.repo.Key.Keyring, "stable", "root", s.seed.URL(), script}
	expectSuccess(t, c.aptriever("setup"), "")

	expectSuccess(t, c.do(debootstrap...), s.daemon.URL)
	s.daemon.Stop()
	expectSuccess(t, c.do(debootstrap...), "Validating hello")
}

func TestSetupListsHTTPSSourcesAndIsUndoneExactly(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	c := newComputer(s, "deb https://me:secret@vendor.example/apt stable main\n")
	before := c.aptFiles()

	plan := c.aptriever("setup", "--dry-run")
	expectSuccess(t, plan, "Proxy-Auto-Detect")
	expectSuccess(t, plan, s.daemon.URL+"/https://vendor.example/apt/")
	if strings.Contains(plan.Output, "secret") || c.aptFiles() != before {
		t.Errorf("a dry run showed a password, or changed a file:\n%s", plan.Output)
	}

	expectSuccess(t, c.aptriever("setup"), "")
	expectSuccess(t, c.aptriever("setup", "--undo", "--dry-run"), "zz-aptriever")
	if c.aptFiles() == before {
		t.Error("setup is not in place")
	}
	expectSuccess(t, c.aptriever("setup", "--undo"), "")
	if after := c.aptFiles(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}
