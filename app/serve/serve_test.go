package serve_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// cutOff has a client show a list of two packages that do not come, and lose its connection. It gives where it was sent for the first.
func cutOff(t *testing.T) (*lab, string) {
	packages := []rig.Package{{Name: "first", Size: 1 << 20}, {Name: "second", Size: 1 << 20}}
	l := newLab(t, packages...)
	l.update()
	l.mirror.Behave(rig.Stall(0))
	s := l.connect("127.0.0.1")
	defer s.Close()
	location := l.get(s, "/debian/"+l.repo.Path(packages[0])).Header.Get("Location")
	l.get(s, "/debian/"+l.repo.Path(packages[1]))
	return l, location
}

func TestAListOutlivesItsConnectionByTheGrace(t *testing.T) {
	l, _ := cutOff(t)
	if l.queued() != 2 {
		t.Fatalf("%d files are wanted within the grace", l.queued())
	}
	if l.graces[0](); l.queued() > 1 {
		t.Error("the second is still wanted after it")
	}
}

func TestOnlyItsOwnClientTakesUpAParkedList(t *testing.T) {
	for client, kept := range map[string]bool{"127.0.0.1": true, "10.0.0.2": false} {
		l, location := cutOff(t)
		s := l.connect(client)
		l.get(s, location)
		s.Close()
		if l.graces[0](); (l.queued() == 2) != kept {
			t.Errorf("after a visit from %s, %d files are wanted", client, l.queued())
		}
	}
}

func TestAFullDiskCostsCachingButNotTheDownload(t *testing.T) {
	p := rig.Package{Name: "a", Size: 1000}
	l := newLab(t, p)
	l.diskFull.Store(true)
	l.update()
	s := l.connect("127.0.0.1")
	defer s.Close()
	if a := l.follow(s, "/debian/"+l.repo.Path(p)); !bytes.Equal(a.body, p.Deb()) {
		t.Errorf("got %d: %s", a.Status, a.Text)
	}
}

func TestARefusalSaysWhatToDoAndAsksNoMirror(t *testing.T) {
	l := newLab(t)
	for _, c := range []struct {
		client, target string
		status         int
		advice         string
	}{
		{"203.0.113.1", "/debian/dists/stable/InRelease", http.StatusForbidden, "allow_clients"},
		{"10.0.0.2", l.mirror.Origin() + "/private/InRelease", http.StatusForbidden, "allow_origins"},
		{"10.0.0.2", "/debain/dists/stable/InRelease", http.StatusNotFound, "debian"},
		{"10.0.0.2", "/debian/../../private", http.StatusBadRequest, "root"},
	} {
		s := l.connect(c.client)
		if a := l.get(s, c.target); a.Status != c.status || !strings.Contains(a.Text, c.advice) {
			t.Errorf("%+v: got %d, %s", c, a.Status, a.Text)
		}
		s.Close()
	}
	if asked := l.mirror.Requests(""); len(asked) > 0 {
		t.Errorf("the mirror was asked for %s", asked)
	}
}
