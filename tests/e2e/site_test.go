package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aptriever/tests/rig"
)

const (
	kB = 1000
	MB = 1000 * kB

	archive      = "test"
	packagesGz   = "main/binary-amd64/Packages.gz"
	aptUserAgent = "User-Agent: Debian APT-HTTP/1.3 (2.6.1)"
	revalidate   = "Cache-Control: max-age=0" // as apt asks for a release
)

var (
	hello   = rig.Package{Name: "hello", Size: 60 * kB}
	hello2  = rig.Package{Name: "hello", Version: "2.0", Size: 70 * kB}
	oddName = rig.Package{Name: "libc++1", Version: "2:1.0~rc1+b1", Size: 5 * kB}
	large   = rig.Package{Name: "large", Size: 2 * MB}

	unavailable = rig.Status(http.StatusServiceUnavailable)
	// behind is an honest mirror that loses every race, so that the one beside it is heard.
	behind = rig.Delay(50 * time.Millisecond)
)

// A plan describes a site. Its zero value is one honest mirror of a few
// packages, configured as an archive and asked for by name.
type plan struct {
	layout   rig.Layout
	packages []rig.Package
	mirrors  []rig.Behaviour // one mirror each
	way      way
	config   rig.Config
}

// A site is a repository, its mirrors, and a daemon in front of them.
type site struct {
	t       *testing.T
	way     way
	repo    *rig.Repo
	mirrors []*rig.Mirror
	seed    *rig.Mirror // the first mirror, and the origin that clients name
	daemon  *rig.Daemon
}

func start(t *testing.T, p plan) *site {
	t.Helper()
	s := upstream(t, p)
	s.startDaemon(p.config, s.archive())
	return s
}

func (s *site) startDaemon(config rig.Config, configured rig.Archive) {
	s.t.Helper()
	if !s.way.onDemand {
		config.Archives = map[string]rig.Archive{archive: configured}
	}
	if s.way.tunnelled() {
		config.ConnectPorts = []int{s.seed.Port()}
	}
	s.daemon = rig.StartDaemon(s.t, config)
}

// upstream makes a site that has no daemon yet.
func upstream(t *testing.T, p plan) *site {
	t.Helper()
	if p.packages == nil {
		p.packages = []rig.Package{hello, oddName}
	}
	s := &site{t: t, way: p.way, repo: rig.NewRepo(t, p.layout, p.packages...)}
	s.serve(s.repo, p)
	return s
}

// serve starts the site's mirrors.
func (s *site) serve(repo rig.Repository, p plan) {
	if p.mirrors == nil {
		p.mirrors = mirrors(rig.Honest)
	}
	newMirror := rig.NewMirror
	if p.way.tls {
		newMirror = rig.NewTLSMirror
	}
	for _, behaviour := range p.mirrors {
		s.mirrors = append(s.mirrors, newMirror(s.t, repo, behaviour))
	}
	s.seed = s.mirrors[0]
}

func mirrors(behaviours ...rig.Behaviour) []rig.Behaviour { return behaviours }

func (s *site) archive() rig.Archive { return s.repo.Archive(s.urls()...) }

func (s *site) urls() (urls []string) {
	for _, m := range s.mirrors {
		urls = append(urls, m.URL())
	}
	return urls
}

// apt returns a new machine that comes in by the site's way.
func (s *site) apt() *rig.Apt {
	s.t.Helper()
	apt := rig.NewApt(s.t, s.repo.Sources(s.root()))
	if s.way.proxied {
		apt.Proxy(s.daemon.URL)
	}
	return apt
}

// directApt returns a new machine that knows nothing of aptriever.
func (s *site) directApt() *rig.Apt {
	s.t.Helper()
	return rig.NewApt(s.t, s.repo.Sources(s.seed.URL()))
}

// updated returns a new machine that has run apt-get update.
func (s *site) updated() *rig.Apt {
	s.t.Helper()
	apt := s.apt()
	apt.Update()
	return apt
}

// sync has a new machine update and download everything.
func (s *site) sync() {
	s.t.Helper()
	s.apt().Sync(s.repo.Current())
}

// syncTogether has n new machines do so at once.
func (s *site) syncTogether(n int) {
	var machines sync.WaitGroup
	for i := range n {
		machines.Go(func() {
			s.t.Run(fmt.Sprint("machine ", i), func(t *testing.T) {
				own := *s
				own.t = t
				own.sync()
			})
		})
	}
	machines.Wait()
}

// root is the repository's URL as the site's clients spell it.
func (s *site) root() string { return s.way.root(s.daemon, s.seed) }

func (s *site) url(p rig.Package) string { return s.root() + "/" + s.repo.Path(p) }

func (s *site) get(p rig.Package, headers ...string) rig.Response {
	s.t.Helper()
	return rig.Get(s.t, s.url(p), headers...)
}

func (s *site) getInSuite(name string, headers ...string) rig.Response {
	s.t.Helper()
	return rig.Get(s.t, s.root()+"/"+s.repo.InSuite(name), headers...)
}

func (s *site) getRelease(headers ...string) rig.Response {
	s.t.Helper()
	return s.getInSuite("InRelease", append([]string{revalidate}, headers...)...)
}

func (s *site) release(g *rig.Generation) []byte { return g.File(s.repo.InSuite("InRelease")) }

func (s *site) behave(behaviours ...rig.Behaviour) {
	for _, m := range s.mirrors {
		m.Behave(behaviours...)
	}
}

// withholdPackages leaves the cache as the only source of packages. That proves
// a hit better than counting bytes, which a late duplicate would upset.
func (s *site) withholdPackages() {
	s.behave(rig.On(".deb", unavailable), rig.On(".dsc", unavailable), rig.On(".tar.gz", unavailable))
}

// expectCached checks that a new machine costs no package bytes upstream.
func (s *site) expectCached() {
	s.t.Helper()
	s.withholdPackages()
	s.sync()
}

func expectNone(t *testing.T, why string, requests rig.Requests) {
	t.Helper()
	if len(requests) > 0 {
		t.Errorf("%s: %v", why, requests)
	}
}

// expectRefusal checks for one of some statuses, and a body that names the cause.
func expectRefusal(t *testing.T, got rig.Response, cause string, statuses ...int) {
	t.Helper()
	if !slices.Contains(statuses, got.Status) || len(got.Body) == 0 || !strings.Contains(strings.ToLower(string(got.Body)), cause) {
		t.Errorf("got %d %.300q, want one of %v with a body that says %q", got.Status, got.Body, statuses, cause)
	}
}

var gatewayErrors = []int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

func expectSuccess(t *testing.T, got rig.Result, output string) {
	t.Helper()
	if got.Exit != 0 || !strings.Contains(got.Output, output) {
		t.Fatalf("exit %d, want 0 and %.100q in the output:\n%.2000s", got.Exit, output, got.Output)
	}
}

func expectFailure(t *testing.T, got rig.Result) {
	t.Helper()
	if got.Exit == 0 {
		t.Fatalf("that should have failed:\n%s", got.Output)
	}
}

func totalSize(packages ...rig.Package) (size int) {
	for _, p := range packages {
		size += len(p.Deb())
	}
	return size
}

// raw spells a request for [rig.Pipeline].
func raw(method, target string) string {
	return method + " " + target + " HTTP/1.1\r\nHost: aptriever\r\n\r\n"
}

// target is a package's path on the daemon, by archive name.
func (s *site) target(p rig.Package) string { return "/" + archive + "/" + s.repo.Path(p) }
