package e2e_test

import (
	"testing"

	"aptriever/tests/rig"
)

// startBehindProxy starts a daemon whose archive is the seed under its public
// name. No DNS knows such names, so whatever works went through the proxy.
func (s *site) startBehindProxy(reachable ...*rig.Mirror) {
	s.t.Helper()
	s.daemon = rig.StartDaemon(s.t, rig.Config{
		UpstreamProxy: rig.NewProxy(s.t, reachable...).URL,
		Archives:      map[string]rig.Archive{archive: s.repo.Archive(s.seed.PublicURL())},
	})
}

func TestAllTrafficGoesThroughTheParentProxy(t *testing.T) {
	each(t, map[string]way{"http": byName, "https": byName.overTLS()}, func(t *testing.T, w way) {
		s := upstream(t, plan{way: w})
		s.startBehindProxy(s.seed)
		s.sync()
		s.expectCached()
	})
}

func TestATunnelGoesThroughTheParentProxy(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	vendor := rig.NewTLSMirror(t, s.repo)
	s.startBehindProxy(vendor)
	rig.NewApt(t, s.repo.Sources(vendor.PublicURL())).Proxy(s.daemon.URL).Sync(s.repo.Current())
}

func TestOneAptrieverCanStandBehindAnother(t *testing.T) {
	each(t, map[string]func(parent *site) rig.Config{
		"as its parent proxy": func(parent *site) rig.Config {
			return rig.Config{UpstreamProxy: parent.daemon.URL, Archives: parent.daemon.Config.Archives}
		},
		"as its mirror": func(parent *site) rig.Config {
			return rig.Config{Archives: map[string]rig.Archive{archive: parent.repo.Archive(parent.root())}}
		},
	}, func(t *testing.T, configure func(*site) rig.Config) {
		parent := upstream(t, plan{packages: []rig.Package{hello, oddName, large}})
		parent.startBehindProxy(parent.seed)
		child := *parent
		child.daemon = rig.StartDaemon(t, configure(parent))
		child.sync()
		child.repo.Publish(hello2)
		child.sync()
		parent.expectCached()
	})
}
