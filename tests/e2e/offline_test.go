package e2e_test

import (
	"net/http"
	"os"
	"testing"

	"aptriever/tests/rig"
)

func TestCopiedFoldersServeAnAirGappedSite(t *testing.T) {
	each(t, map[string]way{"configured": byName, "on demand": byEmbedding}, func(t *testing.T, w way) {
		s := start(t, plan{way: w})
		s.updated().Download(hello)
		s.daemon.Stop()
		s.seed.Forget()

		config := s.daemon.Config
		config.Offline, config.CacheDir, config.StateDir = true, copyOf(t, config.CacheDir), copyOf(t, config.StateDir)
		s.daemon = rig.StartDaemon(t, config)
		s.updated().Download(hello)
		expectRefusal(t, s.get(oddName), "offline", append([]int{http.StatusNotFound}, gatewayErrors...)...)
		expectNone(t, "an offline daemon went upstream", s.seed.Requests(""))
	})
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}
