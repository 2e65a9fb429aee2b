package e2e_test

import (
	"encoding/base64"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

const user, password = "customer", "correct-horse-battery"

var private = mirrors(rig.BasicAuth(user, password))

func basic(password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}

func authorization(password string) string { return "Authorization: Basic " + basic(password) }

func withPassword(url string) string {
	return strings.Replace(url, "://", "://"+user+":"+password+"@", 1)
}

func TestAClientsPasswordReachesItsOriginAndNothingElse(t *testing.T) {
	type login struct {
		way way
		apt func(*site) *rig.Apt
	}
	inline := func(s *site) *rig.Apt { return rig.NewApt(s.t, s.repo.Sources(withPassword(s.root()))) }
	forDaemon := func(s *site) *rig.Apt { return s.apt().Login(s.daemon.URL, user, password) }
	forOrigin := func(s *site) *rig.Apt { return s.apt().Login(s.seed.Origin(), user, password) }
	each(t, map[string]login{
		"embedded, inline":    {byEmbedding.overTLS(), inline},
		"embedded, auth.conf": {byEmbedding.overTLS(), forDaemon},
		"proxy":               {byProxy, forOrigin},
		"CONNECT":             {byConnect, forOrigin},
	}, func(t *testing.T, l login) {
		s := start(t, plan{way: l.way, mirrors: private})
		l.apt(s).Sync(s.repo.Current())
		expectFailure(t, s.apt().Start("update").Wait())
		s.expectNoSecretKept()
	})
}

func TestAnArchiveTakesItsPasswordFromAFile(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{way: byName.overTLS(), mirrors: private})
	a := s.archive()
	a.AuthFile = rig.TempFile(t, "auth.conf", rig.AuthConf(s.seed.Origin(), user, password))
	s.daemon = rig.StartDaemon(t, rig.Config{Archives: map[string]rig.Archive{archive: a}})
	s.sync()
	s.expectNoSecretKept()
}

func TestPrivateFilesAreCachedOnlyForTheirOwner(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byEmbedding, layout: rig.Layout{ByHash: true}, mirrors: private})
	owner := s.apt().Login(s.daemon.URL, user, password)
	owner.Sync(s.repo.Current())

	byHash := func(data []byte) string {
		return s.repo.InSuite("main/binary-amd64/by-hash/SHA256/" + rig.SHA256.Of(data))
	}
	index := s.repo.Current().File(s.repo.InSuite(packagesGz))
	// A stranger's own origin can claim any digest.
	elsewhere := byEmbedding.root(s.daemon, rig.NewMirror(t, rig.NewRepo(t, rig.Layout{ByHash: true})))
	for _, path := range []string{s.repo.InSuite("InRelease"), s.repo.Path(hello), byHash(index), byHash(hello.Deb())} {
		expectRefusal(t, rig.Get(t, s.root()+"/"+path), "", http.StatusUnauthorized)
		expectRefusal(t, rig.Get(t, s.root()+"/"+path, authorization("wrong")), "", http.StatusUnauthorized)
	}
	for _, data := range [][]byte{index, hello.Deb()} {
		expectRefusal(t, rig.Get(t, elsewhere+"/"+byHash(data)), "", http.StatusNotFound)
	}

	s.withholdPackages()
	owner.Download(hello)
}

func TestAPasswordDoesNotCrossARedirect(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byEmbedding})
	storage := rig.NewMirror(t, s.repo)
	s.behave(rig.BasicAuth(user, password), rig.On(".deb", rig.RedirectTo(storage.Origin())))
	s.get(hello, authorization(password)).Expect(http.StatusOK, hello.Deb())
	for _, r := range storage.Requests("") {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("another host was sent the password for %s", r.Path)
		}
	}
}

// expectNoSecretKept stops the daemon, and searches all that it printed and wrote.
func (s *site) expectNoSecretKept() {
	s.t.Helper()
	s.daemon.Stop()
	search := func(where, text string) {
		if strings.Contains(text, password) || strings.Contains(text, basic(password)) {
			s.t.Errorf("the password is in %s", where)
		}
	}
	search("the log", s.daemon.Log())
	err := filepath.WalkDir(s.daemon.Dir, func(path string, entry fs.DirEntry, err error) error {
		search("the name "+path, path)
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		search(path, string(content))
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
}
