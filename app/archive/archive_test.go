package archive_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"aptriever/app/archive"
	"aptriever/domain/address"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/tests/rig"
)

const (
	inRelease = "dists/stable/InRelease"
	index     = "dists/stable/main/binary-amd64/Packages.gz"
)

var hello = rig.Package{Name: "hello", Size: 1000}

func TestAHitConfirmsItsReleaseAfterFiveMinutes(t *testing.T) {
	l := newLab(t, rig.Layout{}, hello)
	l.expect("", inRelease, index, l.repo.Path(hello))
	l.mirror.Forget()
	l.ahead.Add(int64(4 * time.Minute))
	if l.expect("", l.repo.Path(hello)); len(l.mirror.Requests("")) > 0 {
		t.Errorf("a hit asked for %s", l.mirror.Requests(""))
	}
	l.repo.Publish(rig.Package{Name: "hello", Size: 1000, Seed: 1})
	l.ahead.Add(int64(time.Minute))
	l.expect("", l.repo.Path(hello))
}

func TestAWithdrawnReleaseVouchesForNothing(t *testing.T) {
	l := newLab(t, rig.Layout{}, hello)
	l.expect("", inRelease, index, l.repo.Path(hello))
	l.repo.Publish(rig.Package{Name: "hello", Size: 1000, Seed: 1})
	l.mirror.Behave(rig.On("Release", rig.Status(http.StatusNotFound)))
	if _, failure := l.get("", inRelease); failure.Cause != pool.Missing {
		t.Fatalf("the release ended as %q", failure.Cause)
	}
	l.expect("", index, l.repo.Path(hello))
}

func TestADigestOpensNoOtherLoginsFile(t *testing.T) {
	l := newLab(t, rig.Layout{}, hello)
	l.expect("Basic b3duZXI6", inRelease, index, l.repo.Path(hello))
	byHash := "dists/stable/by-hash/SHA256/" + rig.SHA256.Of(hello.Deb())
	for login, reaches := range map[string]bool{"Basic b3duZXI6": true, "Basic b3RoZXI6": false, "": false} {
		if _, failure := l.get(login, byHash); failure.Failed() == reaches {
			t.Errorf("with %q it ended as %q", login, failure.Cause)
		}
	}
}

func TestTheLargestRelease(t *testing.T) {
	l := newLab(t, rig.Layout{})
	for _, size := range []int{release.MaxSize, release.MaxSize + 1} {
		l.mirror.Put(rig.Root+"/InRelease", []byte("Label: "+strings.Repeat("x", size-7)))
		if got, failure := l.get("", "InRelease"); (len(got) == size) != (size == release.MaxSize) || got == nil && !strings.Contains(failure.Detail, "limit") {
			t.Errorf("of %d bytes %d came: %s", size, len(got), failure.Detail)
		}
	}
}

func TestTheMostOrigins(t *testing.T) {
	l := newLab(t, rig.Layout{})
	l.stopped = time.Now()
	resolve := func(n int) pool.Failure {
		rt, _ := l.Route(must(route.Parse(l.mirror.URL())), archive.Caller{Reach: address.Operator, Login: strconv.Itoa(n)}, l.Now())
		return l.Resolve(t.Context(), &rt)
	}
	for n := 1; n <= 1025; n++ {
		if failure := resolve(n); failure.Failed() != (n == 1025) {
			t.Fatalf("origin %d ended as %q", n, failure.Cause)
		}
	}
	if l.ahead.Add(int64(time.Minute)); resolve(1025).Failed() {
		t.Error("one that never showed a release does not make way")
	}
}

func TestCloseEndsAnElectionUnderWay(t *testing.T) {
	l := newLab(t, rig.Layout{})
	asked, dropped := make(chan struct{}), make(chan struct{})
	l.mirror.Behave(rig.First(1, func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		close(asked)
		<-r.Context().Done()
		close(dropped)
	}))
	left := make(chan pool.Failure, 1)
	go func() {
		_, failure := l.get("", inRelease)
		left <- failure
	}()
	t.Cleanup(func() {
		if failure := <-left; !failure.Failed() {
			t.Error("the client was given a release")
		}
	})
	<-asked
	l.Close()
	<-dropped
}
