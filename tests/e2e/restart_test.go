package e2e_test

import (
	"io"
	"net/http"
	"testing"

	"aptriever/tests/rig"
)

func (s *site) restart() {
	s.t.Helper()
	s.daemon.Stop()
	s.daemon.Start()
}

func TestARestartKeepsTheCacheAndTheCatalog(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Honest, behind)})
	apt := s.updated()
	apt.Download(hello)
	s.restart()

	// With no index to be had, only a kept catalog can expose the seed's lie.
	s.behave(rig.On("/dists/", unavailable), rig.On(hello.Name, unavailable), behind)
	s.seed.Behave(rig.On("/dists/", unavailable), rig.Corrupt)
	apt.Download(hello, oddName)
}

func TestAFillResumesAfterKill9(t *testing.T) {
	t.Parallel()
	huge := rig.Package{Name: "huge", Size: 8 * MB}
	s := start(t, plan{packages: []rig.Package{huge}, mirrors: mirrors(rig.Throttle(MB))})
	apt := s.updated()
	if _, err := io.CopyN(io.Discard, rig.Open(t, http.MethodGet, s.url(huge)).Body, 3*MB); err != nil {
		t.Fatal(err)
	}
	s.daemon.Kill()

	s.daemon.Start()
	s.behave()
	s.seed.Forget()
	apt.Download(huge)
	if again := s.seed.Requests(".deb"); again.Bytes() >= totalSize(huge) {
		t.Errorf("nothing was kept of the first 3 MB: %v", again)
	}
}
