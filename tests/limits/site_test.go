package limits_test

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

const (
	asApt    = "User-Agent: Debian APT-HTTP/1.3 (2.6.1)"
	asScript = "User-Agent: Wget/1.21"

	releasePath = "dists/big/Release"
	packages    = "main/binary-amd64/Packages"
)

// A site is a daemon under its caps, with one mirror as the archive "a".
type site struct {
	process
	b      *testing.B
	mirror *rig.Mirror
	daemon *rig.Daemon
}

func newSite(b *testing.B, config rig.Config) *site {
	return siteOf(b, rig.NewRepo(b, rig.Layout{}), config)
}

func siteOf(b *testing.B, repo *rig.Repo, config rig.Config) *site {
	s := &site{b: b, mirror: rig.NewMirror(b, repo)}
	config.Archives = map[string]rig.Archive{"a": {Mirrors: []string{s.mirror.URL()}}}
	s.daemon = rig.StartDaemon(b, config)
	s.process = processOf(b, s.daemon)
	s.limit(b, unix.RLIMIT_DATA, memoryCap)
	s.limit(b, unix.RLIMIT_CPU, cpuSecondsCap)
	return s
}

func (s *site) put(path string, data []byte) { s.mirror.Put(rig.Root+"/"+path, data) }

func (s *site) url(path string) string { return s.daemon.URL + "/a/" + path }

// get gives the daemon's refusal, if there is one.
func (s *site) get(url string, headers ...string) error {
	return refusalIn(rig.Get(s.b, url, headers...))
}

func refusalIn(r rig.Response) error {
	if r.Status == http.StatusOK {
		return nil
	}
	return fmt.Errorf("%d %.300s", r.Status, r.Body)
}

// publish serves a release with one index, and gives the update that a client makes of them.
func (s *site) publish(name string, index []byte) (update func(agent string)) {
	s.put("dists/big/"+name, index)
	s.put(releasePath, fmt.Appendf(nil, "Suite: big\nSHA256:\n %s %d %s\n", rig.SHA256.Of(index), len(index), name))
	return func(agent string) {
		must(s.b, s.get(s.url(releasePath), agent))
		must(s.b, refusalIn(follow(s.b, s.daemon.URL, "/a/dists/big/"+name, agent)))
	}
}

// follow goes along with the redirects that the daemon gives apt.
func follow(b *testing.B, origin, path string, headers ...string) rig.Response {
	r := rig.Get(b, origin+path, headers...)
	if r.Status == http.StatusFound {
		return follow(b, origin, r.Header.Get("Location"), headers...)
	}
	return r
}

var unreadIndex = regexp.MustCompile(`cannot read an index.*`)

// listed gives why a file is unlisted, if it is. The mirror must lack it, so that only a table can answer for it.
func (s *site) listed(path string) error {
	if rig.Head(s.b, s.url(path), asApt).Status == http.StatusOK {
		return nil
	}
	return errors.New("unlisted: " + unreadIndex.FindString(s.daemon.Log()))
}
