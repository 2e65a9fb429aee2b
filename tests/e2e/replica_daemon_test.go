package e2e_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

func keepReplicas(t *testing.T, replicas map[string]rig.Table) *rig.Daemon {
	return rig.StartDaemon(t, rig.Config{Replicas: replicas})
}

func polledFeed(m *rig.Mirror) rig.Table {
	return rig.Table{"mirrors": m.URL() + "/" + rig.Manifest, "poll_interval": "1s"}
}

// awaitServed waits until a URL gives some bytes.
func awaitServed(t *testing.T, url string, want []byte) {
	t.Helper()
	rig.Eventually(t, url+" is up to date", func() bool { return slices.Equal(rig.Get(t, url).Body, want) })
}

type replicaStatus struct {
	Name, Kind, Trouble string
	Files               int
	LastGood            string `json:"last_good"`
}

// awaitStatus waits until the daemon's only replica is described in some way.
func awaitStatus(t *testing.T, d *rig.Daemon, what string, holds func(replicaStatus) bool) {
	t.Helper()
	rig.Eventually(t, "the status shows "+what, func() bool {
		var status struct{ Replicas []replicaStatus }
		sure(t, json.Unmarshal(rig.Get(t, d.URL+"/-/status.json").Body, &status))
		return len(status.Replicas) == 1 && holds(status.Replicas[0])
	})
}

func TestADaemonPollsAFeedAndServesIt(t *testing.T) {
	t.Parallel()
	deltas := daily("deltas", 3)
	feed := rig.NewFeed(deltas[1:]...)
	m := rig.NewMirror(t, feed)
	d := keepReplicas(t, map[string]rig.Table{"news": polledFeed(m)})
	awaitServed(t, d.URL+"/news/feed.json", feed.Current().File(rig.Manifest))

	m.Forget()
	rig.Eventually(t, "it has polled twice", func() bool { return len(m.Requests(rig.Manifest)) >= 2 })
	for _, asked := range m.Requests("") {
		if asked.Header.Get("If-None-Match")+asked.Header.Get("If-Modified-Since") == "" {
			t.Errorf("%s was asked for unconditionally", asked.Path)
		}
	}

	feed.Publish(deltas...)
	awaitServed(t, d.URL+"/news/feed.json", feed.Current().File(rig.Manifest))
	m.Stop()
	rig.Get(t, d.URL+"/news/deltas/0").Expect(http.StatusOK, []byte(deltas[0].Data()))
	rig.Get(t, d.URL+"/news/deltas/0", "Range: bytes=10-").Expect(http.StatusPartialContent, []byte(deltas[0].Data()[10:]))
	(&replica{t: t, dir: filepath.Join(d.Config.StateDir, "replicas/news")}).expectEntries(deltas...)
}

func TestASilentUpstreamHoldsUpNoOtherReplica(t *testing.T) {
	t.Parallel()
	feed := rig.NewFeed(daily("deltas", 1)...)
	silent := rig.NewMirror(t, feed, rig.On("deltas/", rig.Stall(1)))
	d := keepReplicas(t, map[string]rig.Table{"a": polledFeed(silent), "b": polledFeed(rig.NewMirror(t, feed))})
	rig.Eventually(t, "one is stuck", func() bool { return len(silent.Requests("deltas/")) > 0 })
	feed.Publish(daily("deltas", 2)...)
	awaitServed(t, d.URL+"/b/feed.json", feed.Current().File(rig.Manifest))
	expectRefusal(t, rig.Get(t, d.URL+"/a/feed.json"), "no such file", http.StatusNotFound)
}

func TestADaemonShowsHowItsReplicaIs(t *testing.T) {
	t.Parallel()
	m := rig.NewMirror(t, rig.NewFeed(daily("deltas", 2)...), rig.On(rig.Manifest, rig.Status(http.StatusNotFound)))
	d := keepReplicas(t, map[string]rig.Table{"news": polledFeed(m)})
	awaitStatus(t, d, "the trouble", func(s replicaStatus) bool { return strings.Contains(s.Trouble, "404") && s.LastGood == "" })
	m.Behave()
	awaitStatus(t, d, "a good run", func(s replicaStatus) bool {
		return s.LastGood != "" && s == replicaStatus{Name: "news", Kind: "feed", Files: 3, LastGood: s.LastGood}
	})
	d.AwaitEvent(rig.Event{Kind: "sync", Archive: "news", Outcome: "ok"})
	if health := rig.Get(t, d.URL+"/healthz"); health.Status != http.StatusOK || strings.Contains(string(health.Body), "no good run") {
		t.Errorf("/healthz answers %d: %s", health.Status, health.Body)
	}
}

func TestAptInstallsFromADaemonsReplica(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{layout: rig.Layout{ByHash: true}, mirrors: private})
	d := keepReplicas(t, map[string]rig.Table{"offline": {
		"mirrors": withPassword(s.seed.URL()), "suites": "stable", "keyring": s.repo.Key.Keyring, "poll_interval": "1s",
	}})
	apt, release := rig.NewApt(t, s.repo.Sources(d.URL+"/offline")), d.URL+"/offline/"+s.repo.InSuite("InRelease")
	awaitServed(t, release, s.release(s.repo.Current()))
	apt.Sync(s.repo.Current())

	newest := s.repo.Publish(hello2)
	awaitServed(t, release, s.release(newest))
	s.seed.Stop()
	apt.Sync(newest)
	s.daemon = d
	s.expectNoSecretKept()
}

func TestADaemonServesAReplicaAndNothingAroundIt(t *testing.T) {
	t.Parallel()
	root, server, r := treeReplica(t, awkwardFiles)
	r.sync().OK()
	sure(t, os.Symlink(filepath.Join(root, "outside"), r.path("link")))
	server.Forget()
	d := keepReplicas(t, map[string]rig.Table{"files": {"mirrors": server.URL + "/pub", "path": r.dir}})

	hidden := []string{".aptriever/", "%2Eaptriever/", "link/secret"}
	for _, path := range filesUnder(r.dir, ".aptriever") {
		hidden = append(hidden, strings.TrimPrefix(path, r.dir+"/"))
	}
	for _, path := range hidden {
		if got := rig.Get(t, d.URL+"/files/"+path); got.Status != http.StatusNotFound {
			t.Errorf("%s is answered with %d %.100q", path, got.Status, got.Body)
		}
	}
	if page := rig.Get(t, d.URL+"/files/").Body; strings.Contains(string(page), ".aptriever") {
		t.Errorf("the listing shows the state:\n%s", page)
	}

	second := newReplica(t, d.URL+"/files")
	second.sync().OK()
	second.expectContents(awkwardFiles)
	expectNone(t, "a replica with no poll_interval was polled", server.Requests(""))
}

func TestAReplicaIsServedThroughItsOwnDaemonAsAProxy(t *testing.T) {
	t.Parallel()
	feed := rig.NewFeed(daily("deltas", 1)...)
	d := keepReplicas(t, map[string]rig.Table{"news": polledFeed(rig.NewMirror(t, feed))})
	awaitServed(t, d.URL+"/"+d.URL+"/news/feed.json", feed.Current().File(rig.Manifest))
}
