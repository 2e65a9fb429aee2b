package e2e_test

import (
	"bytes"
	"net/http"
	"slices"
	"testing"
	"time"

	"aptriever/tests/rig"
)

// awaitRelease holds elections until one is won by a generation. The first
// need not be: a laggard is only known once a newer answer has come in.
func (s *site) awaitRelease(g *rig.Generation) {
	s.t.Helper()
	rig.Eventually(s.t, "the expected release is served", func() bool { return bytes.Equal(s.getRelease().Body, s.release(g)) })
}

func TestAFastLaggardHidesNoUpdate(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Honest, behind)})
	s.seed.Freeze(s.repo.Current())
	s.awaitRelease(s.repo.Publish(hello2))
	s.sync()
}

func TestOneMirrorCannotRollBack(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Honest, rig.Honest)})
	old := s.repo.Current()
	newest := s.repo.Publish(hello2)
	s.awaitRelease(newest)

	s.seed.Freeze(old)
	s.mirrors[1].Behave(unavailable)
	s.getRelease().Expect(http.StatusOK, s.release(newest))

	s.restart()
	s.getRelease().Expect(http.StatusOK, s.release(newest))
}

func TestARollbackOfAllMirrorsIsFollowed(t *testing.T) {
	each(t, map[string]plan{
		"two mirrors": {mirrors: mirrors(rig.Honest, rig.Honest)},
		"sole origin": {way: byEmbedding},
	}, func(t *testing.T, p plan) {
		s := start(t, p)
		old := s.repo.Current()
		s.awaitRelease(s.repo.Publish(hello2))
		for _, m := range s.mirrors {
			m.Freeze(old)
		}
		s.awaitRelease(old)
		s.apt().Sync(old)
	})
}

func TestAForgedReleaseIsNeverServed(t *testing.T) {
	each(t, map[string]func(*site) []byte{
		"another key": func(s *site) []byte {
			return rig.NewKey(s.t).Clearsign(s.repo.Current().File(s.repo.InSuite("Release")))
		},
		"altered text": func(s *site) []byte {
			return bytes.Replace(s.release(s.repo.Current()), []byte("Label: Rig"), []byte("Label: Bad"), 1)
		},
		"text before the signed block": func(s *site) []byte {
			return slices.Concat([]byte("Label: Bad\n\n"), s.release(s.repo.Current()))
		},
		"text after the signed block": func(s *site) []byte {
			return slices.Concat(s.release(s.repo.Current()), []byte("Label: Bad\n"))
		},
	}, func(t *testing.T, forge func(*site) []byte) {
		forged := func(p plan) *site {
			s := start(t, p)
			s.seed.Freeze(s.repo.Current().With(s.repo.InSuite("InRelease"), forge(s)))
			return s
		}
		expectRefusal(t, forged(plan{}).getRelease(), "sign", gatewayErrors...)

		s := forged(plan{mirrors: mirrors(rig.Honest, behind)})
		s.getRelease().Expect(http.StatusOK, s.release(s.repo.Current()))
	})
}

func TestAnExpiredSnapshotIsLeftToApt(t *testing.T) {
	t.Parallel()
	s := start(t, plan{layout: rig.Layout{ValidFor: time.Hour}, mirrors: mirrors(rig.Honest, rig.Honest)})
	s.apt().Set("Acquire::Check-Valid-Until", "false").Sync(s.repo.Current())
}

func TestAnUnchangedReleaseCostsA304(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	apt := s.updated()
	s.seed.Forget()
	apt.Update()
	if asked := s.seed.Requests("InRelease"); len(asked) != 1 || asked[0].Status != http.StatusNotModified {
		t.Errorf("the mirror was asked: %v", asked)
	}
	s.daemon.AwaitEvent(rig.Event{Kind: "request", Path: "InRelease", Status: http.StatusNotModified})
}

func TestOnlyAReleasesOwnDateEarnsA304(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	own := "If-Modified-Since: " + s.getRelease().Header.Get("Last-Modified")
	later := "If-Modified-Since: " + time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	s.getRelease(own).Expect(http.StatusNotModified, nil)
	s.getRelease(later).Expect(http.StatusOK, s.release(s.repo.Current()))

	newer := s.repo.Publish(hello2)
	s.getRelease(own).Expect(http.StatusOK, s.release(newer))
}

func TestAPlainIndexNameMeansTheClientsRelease(t *testing.T) {
	t.Parallel()
	s := start(t, plan{layout: rig.Layout{ByHash: true}})
	given := s.repo.Current()
	s.getRelease().Expect(http.StatusOK, s.release(given))
	s.repo.Publish(hello2)
	s.getInSuite(packagesGz).Expect(http.StatusOK, given.File(s.repo.InSuite(packagesGz)))
}

func TestAMirrorInMidSyncIsPassedOver(t *testing.T) {
	t.Parallel()
	s := start(t, plan{mirrors: mirrors(rig.Honest, behind)})
	old := s.repo.Current()
	s.seed.Freeze(old.With(s.repo.InSuite("InRelease"), s.release(s.repo.Publish(hello2))))
	s.sync()
}

func TestTheStoredReleaseBridgesAnOutage(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	s.seed.Stop()
	s.sync()
	s.daemon.AwaitEvent(rig.Event{Kind: "request", Path: "InRelease", Cache: "stale"})
	expectRefusal(t, s.getRelease("Cache-Control: no-cache"), "", gatewayErrors...)
}
