package rig

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// aptConf moves all that apt reads and writes to the folder @. Downloading is
// as it comes, except that a retry does not wait and a failed update fails.
const aptConf = `Dir::Etc "@/etc";
Dir::State "@/state";
Dir::State::Status "@/state/status";
Dir::Cache "@/cache";
Dir::Log "@/log";
APT::Architecture "` + architecture + `";
APT::Architectures "` + architecture + `";
APT::Cache-Start "1048576";
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::Retries::Delay "false";
Acquire::https::CaInfo "@/ca.pem";
`

// An Apt is one machine's real apt, confined to a folder. It needs no root.
type Apt struct {
	t       testing.TB
	dir     string
	options []string
}

// NewApt makes a machine with these sources, and no lists yet.
func NewApt(t testing.TB, sources ...string) *Apt {
	t.Helper()
	Need(t, "apt-get", "apt-cache")
	a := &Apt{t: t, dir: t.TempDir()}
	for _, dir := range []string{"etc/apt.conf.d", "etc/preferences.d", "state/lists/partial", "cache/archives/partial"} {
		check(os.MkdirAll(a.path(dir), 0o700))
	}
	write(a.path("apt.conf"), []byte(strings.ReplaceAll(aptConf, "@", a.dir)))
	write(a.path("ca.pem"), certificatePEM(authority()))
	write(a.path("state/status"), nil)
	write(a.path("etc/sources.list"), []byte(strings.Join(sources, "\n")))
	return a
}

// Set sets an option for all later runs.
func (a *Apt) Set(option, value string) *Apt {
	a.options = append(a.options, "-o", option+"="+value)
	return a
}

// Proxy sets the http proxy, which https sources inherit.
func (a *Apt) Proxy(url string) *Apt { return a.Set("Acquire::http::Proxy", url) }

// Login stores a password for an origin in auth.conf.
func (a *Apt) Login(origin, user, password string) *Apt {
	write(a.path("etc/auth.conf"), AuthConf(origin, user, password))
	return a
}

// AuthConf returns an entry of an auth.conf file.
func AuthConf(origin, user, password string) []byte {
	return fmt.Appendf(nil, "machine %s login %s password %s\n", origin, user, password)
}

// Start starts apt-get, for a test that judges the outcome itself.
func (a *Apt) Start(args ...string) *Process { return a.spawn(a.t.TempDir(), "apt-get", args...) }

// Update runs apt-get update, which must succeed.
func (a *Apt) Update() {
	a.t.Helper()
	a.succeed(a.Start("update"))
}

// Download runs apt-get download, which must deliver exactly these packages' bytes.
// It goes to a new folder each time, so apt never finds a file already there.
func (a *Apt) Download(packages ...Package) {
	a.t.Helper()
	var want []namedFile
	for _, p := range packages {
		want = append(want, namedFile{p.fileName(), p.Deb()})
	}
	a.fetch(a.t.TempDir(), want, append([]string{"download"}, Names(packages)...)...)
}

// Resume is like [Apt.Download] after an earlier run got the first half of a
// package, from an answer with this Last-Modified.
func (a *Apt) Resume(p Package, lastModified string) {
	a.t.Helper()
	deb, dir, modified := p.Deb(), a.path("cache/archives"), must(http.ParseTime(lastModified))
	check(os.Chtimes(write(filepath.Join(dir, "partial", p.fileName()), deb[:len(deb)/2]), modified, modified))
	// apt-get download would throw the half away.
	a.fetch(dir, []namedFile{{p.fileName(), deb}}, "install", "--download-only", "--yes", p.Name)
}

// Source is like [Apt.Download] for a source package.
func (a *Apt) Source(p Package) {
	a.t.Helper()
	a.fetch(a.t.TempDir(), p.sourceFiles(), "source", "--download-only", p.Name)
}

// Sync updates, and then downloads all that a generation lists.
func (a *Apt) Sync(g *Generation) {
	a.t.Helper()
	a.Update()
	a.Download(g.Packages...)
	for _, p := range g.Packages {
		if p.Source {
			a.Source(p)
		}
	}
}

// Available returns all that apt knows of packages from its lists.
func (a *Apt) Available() string {
	a.t.Helper()
	return a.succeed(a.spawn(a.dir, "apt-cache", "dumpavail"))
}

// Names returns packages as arguments for apt-get.
func Names(packages []Package) (names []string) {
	for _, p := range packages {
		names = append(names, p.Name)
	}
	return names
}

// fetch compares by content, because apt renames what it downloads.
func (a *Apt) fetch(dir string, want []namedFile, args ...string) {
	a.t.Helper()
	output := a.succeed(a.spawn(dir, "apt-get", args...))
	got := map[string]bool{}
	for _, entry := range must(os.ReadDir(dir)) {
		if !entry.IsDir() {
			got[SHA256.Of(must(os.ReadFile(filepath.Join(dir, entry.Name()))))] = true
		}
	}
	for _, f := range want {
		if !got[SHA256.Of(f.data)] {
			a.t.Fatalf("apt succeeded, but %s is missing or wrong:\n%s", f.name, output)
		}
	}
}

func (a *Apt) spawn(dir, program string, args ...string) *Process {
	return spawn(a.t, dir, []string{"APT_CONFIG=" + a.path("apt.conf")}, program, slices.Concat(args, a.options)...)
}

func (a *Apt) succeed(p *Process) string {
	a.t.Helper()
	result := p.Wait()
	if result.Exit != 0 {
		a.t.Fatalf("%s exited with %d:\n%s", p.cmd, result.Exit, result.Output)
	}
	return result.Output
}

func (a *Apt) path(name string) string { return filepath.Join(a.dir, name) }
