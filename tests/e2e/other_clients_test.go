package e2e_test

import (
	"net/http"
	"testing"

	"aptriever/tests/rig"
)

// wget fetches a URL with a process and a connection of its own.
func (s *site) wget(url string, want []byte) {
	s.t.Helper()
	args := []string{"--no-config", "--quiet", "--tries=1", "--max-redirect=0", "--output-document=-", url}
	if s.way.proxied {
		args = append(args, "--execute=http_proxy="+s.daemon.URL)
	}
	if got := rig.Run(s.t, "wget", args...); got.Exit != 0 || got.Output != string(want) {
		s.t.Fatalf("wget %s exited with %d after %d of %d bytes", url, got.Exit, len(got.Output), len(want))
	}
}

// bootstrap asks as debootstrap does: one file at a time, by plain names.
func (s *site) bootstrap() {
	s.t.Helper()
	g := s.repo.Current()
	paths := []string{s.repo.InSuite("InRelease"), s.repo.InSuite(packagesGz)}
	for _, p := range g.Packages {
		paths = append(paths, s.repo.Path(p))
	}
	for _, path := range paths {
		s.wget(s.root()+"/"+path, g.File(path))
	}
}

func TestOneFileAtATimeAsDebootstrapDoes(t *testing.T) {
	each(t, map[string]way{"name": byName, "proxy": byProxy, "embedded https": byEmbedding.overTLS()}, func(t *testing.T, w way) {
		s := start(t, plan{way: w, layout: rig.Layout{ByHash: true}, packages: append(rig.Packages("base", 8, 20*kB), oddName)})
		s.bootstrap()
		s.withholdPackages()
		s.bootstrap()
	})
}

func TestHeadByAliasAsDoReleaseUpgradeDoes(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byAlias})
	rig.Head(t, s.root()+"/dists/stable/Release").Expect(http.StatusOK, nil)
	rig.Head(t, s.root()+"/dists/next/Release").Expect(http.StatusNotFound, nil)
}
