package archive_test

import (
	"net/http"
	"testing"
	"time"

	"aptriever/tests/rig"
)

func TestAWrongIndexWhoseReleaseIsWithdrawnFails(t *testing.T) {
	l := newLab(t, rig.Layout{ByHash: true}, hello)
	l.expect("", inRelease)
	l.mirror.Behave(rig.On("Release", rig.Status(http.StatusNotFound)), rig.Corrupt)
	byHash := "dists/stable/main/binary-amd64/by-hash/SHA256/" + rig.SHA256.Of(l.repo.Current().File(index))
	if _, failure := l.get("", byHash); !failure.Failed() {
		t.Error("wrong bytes were served")
	}
}

func TestAClientWhoseReleaseDoesNotParseGetsTheOriginsIndex(t *testing.T) {
	l := newLab(t, rig.Layout{}, hello)
	l.expect("", inRelease, index, l.repo.Path(hello))
	l.repo.Publish(rig.Package{Name: "hello", Size: 1000, Seed: 1})
	l.mirror.Put(rig.Root+"/"+inRelease, []byte("SHA256:\n 00 1 Packages\n"))
	l.ahead.Add(int64(time.Second))
	if _, failure := l.get("", inRelease); failure.Failed() {
		t.Fatal(failure)
	}
	l.expect("", index, l.repo.Path(hello))
}
