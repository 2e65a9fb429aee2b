package e2e_test

import (
	"net/http"
	"testing"

	"aptriever/tests/rig"
)

// A private origin never borrows, so these origins have public names, behind a proxy.

func TestAnOriginBorrowsFilesButNotReleases(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	snapshot := s.repo.Current()
	origin := rig.NewMirror(t, s.repo, rig.On(".deb", unavailable))
	origin.Freeze(snapshot)
	s.repo.Publish(hello2)
	s.startBehindProxy(s.seed, origin)
	s.aptEmbedding(s.repo, origin.PublicURL()).Sync(snapshot)
}

func TestAnOriginServesWhatTheBorrowedSetLacks(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{mirrors: mirrors(rig.On(".deb", rig.Status(http.StatusNotFound)))})
	origin := rig.NewMirror(t, s.repo, behind)
	s.startBehindProxy(s.seed, origin)
	s.aptEmbedding(s.repo, origin.PublicURL()).Sync(s.repo.Current())
}

func TestWhatSomeoneInstallsStaysPrivate(t *testing.T) {
	type source struct{ private, password, tls, ownKey bool }
	each(t, map[string]source{
		"a private address":         {private: true},
		"a password":                {password: true},
		"https beside http mirrors": {tls: true},
		"another repository":        {ownKey: true},
	}, func(t *testing.T, c source) {
		s := upstream(t, plan{})
		repo, newMirror := s.repo, rig.NewMirror
		if c.ownKey {
			repo = rig.NewRepo(t, rig.Layout{}, hello)
		}
		if c.tls {
			newMirror = rig.NewTLSMirror
		}
		origin := newMirror(t, repo, behind)
		url := origin.PublicURL()
		if c.private {
			url = origin.URL()
		}
		s.startBehindProxy(s.seed, origin)
		apt := s.aptEmbedding(repo, url)
		if c.password {
			origin.Behave(behind, rig.BasicAuth(user, password))
			apt.Login(s.daemon.URL, user, password)
		}
		apt.Sync(repo.Current())
		expectNone(t, "the mirror set learned what was installed", s.seed.Requests(".deb"))
	})
}

func (s *site) aptEmbedding(repo *rig.Repo, url string) *rig.Apt {
	s.t.Helper()
	return rig.NewApt(s.t, repo.Sources(s.daemon.URL+"/"+url))
}
