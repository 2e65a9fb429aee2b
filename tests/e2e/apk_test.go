package e2e_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/tests/rig"
)

var (
	musl   = rig.Apk{Name: "musl", Size: 40 * kB, Provides: []string{"so:libc.musl-x86_64.so.1=1"}}
	libcxx = rig.Apk{Name: "libstdc++", Version: "13.2.1_git20240309-r0", Size: 5 * kB, Depends: []string{"so:libc.musl-x86_64.so.1"}}
	node   = rig.Apk{Name: "nodejs", Size: 300 * kB, Depends: []string{"libstdc++>=13"}}

	node2       = rig.Apk{Name: node.Name, Version: "2.0-r0", Size: node.Size, Depends: node.Depends}
	nodeRebuilt = rig.Apk{Name: node.Name, Seed: 1, Size: node.Size, Depends: node.Depends}
)

// An alpineSite is a site whose repository is Alpine's kind.
type alpineSite struct {
	*site
	repo *rig.ApkRepo
}

// startAlpine has nodejs and what it needs, unless it is given packages.
func startAlpine(t *testing.T, p plan, packages ...rig.Apk) *alpineSite {
	t.Helper()
	if packages == nil {
		packages = []rig.Apk{musl, libcxx, node}
	}
	s := &alpineSite{&site{t: t, way: p.way}, rig.NewApkRepo(packages...)}
	s.serve(s.repo, p)
	s.startDaemon(p.config, s.repo.Archive(t, s.urls()...))
	return s
}

// apk returns a new machine that comes in by the site's way.
func (s *alpineSite) apk() *rig.ApkClient {
	client := rig.NewApkClient(s.root(), s.repo.Key)
	if s.way.proxied {
		client.Proxy(s.daemon.URL)
	}
	return client
}

// add has a new machine install packages.
func (s *alpineSite) add(names ...string) *rig.ApkClient {
	s.t.Helper()
	client := s.apk()
	if err := client.Add(names...); err != nil {
		s.t.Fatal(err)
	}
	return client
}

func (s *alpineSite) getPath(path string, headers ...string) rig.Response {
	s.t.Helper()
	return rig.Get(s.t, s.root()+"/"+path, headers...)
}

// expectIndex asks as apk does, with no word on how fresh the answer must be.
func (s *alpineSite) expectIndex(g *rig.Generation) {
	s.t.Helper()
	s.getPath(rig.ApkIndex).Expect(http.StatusOK, g.File(rig.ApkIndex))
}

func (s *alpineSite) awaitIndex(g *rig.Generation) {
	s.t.Helper()
	rig.Eventually(s.t, "the expected index is served", func() bool {
		return bytes.Equal(s.getPath(rig.ApkIndex).Body, g.File(rig.ApkIndex))
	})
}

// replace makes the seed serve other bytes for one file.
func (s *alpineSite) replace(path string, data []byte) {
	s.seed.Freeze(s.repo.Current().With(path, data))
}

func (s *alpineSite) expectCached() {
	s.t.Helper()
	s.behave(rig.On(".apk", unavailable))
	s.add(node.Name)
}

func TestApkWorksAndCachesByEveryWayIn(t *testing.T) {
	each(t, ways, func(t *testing.T, w way) {
		s := startAlpine(t, plan{way: w, mirrors: mirrors(rig.KeepAlive)})
		if n := s.add(node.Name).Connections; n != 1 {
			t.Errorf("apk needed %d connections", n)
		}
		if !w.tunnelled() {
			s.expectCached()
		}
	})
}

func TestApkPackagesAreSharedByAllWaysAndOutlastARestart(t *testing.T) {
	t.Parallel()
	s := startAlpine(t, plan{})
	s.add(node.Name)
	s.restart()
	for _, s.way = range []way{byName, byAlias, byEmbedding, byProxy} {
		s.expectCached()
	}
	s.daemon.AwaitEvent(rig.Event{Kind: "request", Path: node.Path(), Cache: "hit"})
}

func TestAWrongApkIsNeverServed(t *testing.T) {
	signature, control, data := node.Members()
	_, otherControl, otherData := nodeRebuilt.Members()
	each(t, map[string][]byte{
		"control":       slices.Concat(signature, otherControl, data),
		"data":          slices.Concat(signature, control, otherData),
		"both":          nodeRebuilt.Bytes(),
		"no data":       slices.Concat(signature, control),
		"more after it": slices.Concat(node.Bytes(), otherData),
		"no package":    make([]byte, len(node.Bytes())),
	}, func(t *testing.T, lie []byte) {
		s := startAlpine(t, plan{mirrors: mirrors(rig.Honest, behind)})
		s.replace(node.Path(), lie)
		s.add(node.Name)

		s = startAlpine(t, plan{})
		s.replace(node.Path(), lie)
		// A complaint about a member would be the client's own, about a complete answer.
		if err := s.apk().Add(node.Name); err == nil || strings.Contains(err.Error(), "nodejs: the ") {
			t.Errorf("from a sole liar, apk got: %v", err)
		}
	})
}

func TestAForgedApkIndexIsNeverServed(t *testing.T) {
	unsigned := rig.UnsignedApkIndex([]byte("P:evil\nV:1-r0\n\n"), time.Now().Add(-time.Hour))
	each(t, map[string]func(*rig.ApkRepo) []byte{
		"unsigned":                   func(*rig.ApkRepo) []byte { return unsigned },
		"another key":                func(*rig.ApkRepo) []byte { return rig.NewApkKey("other.rsa.pub").Sign(unsigned) },
		"another key of that name":   func(r *rig.ApkRepo) []byte { return rig.NewApkKey(r.Key.Name).Sign(unsigned) },
		"more after the signed part": func(r *rig.ApkRepo) []byte { return slices.Concat(r.Current().File(rig.ApkIndex), unsigned) },
	}, func(t *testing.T, forge func(*rig.ApkRepo) []byte) {
		forged := func(p plan) *alpineSite {
			s := startAlpine(t, p)
			s.replace(rig.ApkIndex, forge(s.repo))
			return s
		}
		expectRefusal(t, forged(plan{}).getPath(rig.ApkIndex), "sign", gatewayErrors...)

		s := forged(plan{mirrors: mirrors(rig.Honest, behind)})
		s.expectIndex(s.repo.Current())
	})
}

func TestALaggardNeitherHidesNorUndoesAnApkUpdate(t *testing.T) {
	t.Parallel()
	s := startAlpine(t, plan{mirrors: mirrors(rig.Honest, behind)})
	s.seed.Freeze(s.repo.Current())
	newest := s.repo.Publish(node2)
	s.awaitIndex(newest)
	s.add(node.Name)

	s.mirrors[1].Behave(unavailable)
	s.restart()
	s.expectIndex(newest)
}

func TestAnApkRebuiltUnderTheSameNameIsFetchedAgain(t *testing.T) {
	each(t, map[string]plan{
		"a set":       {mirrors: mirrors(rig.Honest, rig.Honest)},
		"sole origin": {way: byEmbedding},
	}, func(t *testing.T, p plan) {
		s := startAlpine(t, p)
		s.add(node.Name)
		s.awaitIndex(s.repo.Publish(nodeRebuilt))
		s.add(node.Name)
		s.getPath(node.Path()).Expect(http.StatusOK, nodeRebuilt.Bytes())
		s.expectCached()
	})
}

func TestARebuildIsNoLieToADaemonWithAnOlderIndex(t *testing.T) {
	t.Parallel()
	s := startAlpine(t, plan{})
	s.expectIndex(s.repo.Current())
	s.repo.Publish(nodeRebuilt)
	s.getPath(node.Path()).Expect(http.StatusOK, nodeRebuilt.Bytes())
}

func TestAMirrorThatStillHasTheOldBuildIsPassedOver(t *testing.T) {
	t.Parallel()
	s := startAlpine(t, plan{mirrors: mirrors(rig.Honest, behind)})
	s.repo.Publish(nodeRebuilt)
	s.replace(node.Path(), node.Bytes())
	s.add(node.Name)
}

// apk sends the time of its own last download, which says nothing of what it got then.
func TestApksOwnClockEarnsNo304(t *testing.T) {
	t.Parallel()
	s := startAlpine(t, plan{})
	since := "If-Modified-Since: " + time.Now().UTC().Format(http.TimeFormat)
	s.getPath(rig.ApkIndex, since).Expect(http.StatusOK, s.repo.Current().File(rig.ApkIndex))
}

func TestABadApkIndexIsRefusedAndTheLastGoodOneServes(t *testing.T) {
	type flaw struct {
		unsigned func() []byte
		reason   string
	}
	packed := func(text []byte) []byte { return rig.UnsignedApkIndex(text, time.Now().Add(-time.Hour)) }
	each(t, map[string]flaw{
		"no fields": {func() []byte { return packed([]byte("<html>\n")) }, "is no field"},
		"no index":  {func() []byte { _, _, data := musl.Members(); return data }, "holds no apkindex"},
		"cut short": {func() []byte { return packed([]byte(strings.Repeat("P:a\nV:1\n\n", 9000)))[:200] }, "ends too early"},
		"long line": {func() []byte { return packed(bytes.Repeat([]byte("T:"), 3*MB)) }, "limit"},
		"oversized": {func() []byte { return slices.Concat(packed(nil), make([]byte, 11*MB)) }, "larger than the limit"},
	}, func(t *testing.T, f flaw) {
		s := startAlpine(t, plan{})
		s.replace(rig.ApkIndex, s.repo.Key.Sign(f.unsigned()))
		expectRefusal(t, s.getPath(rig.ApkIndex), f.reason, gatewayErrors...)

		s = startAlpine(t, plan{})
		s.expectIndex(s.repo.Current())
		s.replace(rig.ApkIndex, s.repo.Key.Sign(f.unsigned()))
		s.restart() // or the finished election might be used again
		s.expectIndex(s.repo.Current())
		s.daemon.AwaitEvent(rig.Event{Kind: "request", Path: rig.ApkIndex, Cache: "stale"})
		s.add(node.Name)
	})
}
