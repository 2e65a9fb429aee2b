package rig_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aptriever/tests/rig"
)

// These tests have apt go direct, so that a failure through aptriever is never the rig's.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	hello = rig.Package{Name: "hello", Size: 50_000}
	odd   = []rig.Package{
		{Name: "libc++1", Version: "2:1.0~rc1+b1", Size: 1000, Source: true},
		{Name: "spaced", File: "My App 1.0.deb"},
	}
)

func TestAptReadsEveryLayout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		layout rig.Layout
		asked  string
	}{
		"ordinary":     {rig.Layout{}, "dists/stable/main/binary-amd64/Packages.gz"},
		"flat root":    {rig.Layout{Flat: "/", Compressions: []rig.Compression{rig.Plain}}, "/ubuntu/Packages"},
		"flat dot":     {rig.Layout{Flat: "./", Compressions: []rig.Compression{rig.Zstd}}, "/./Packages.zst"},
		"flat folder":  {rig.Layout{Flat: "binary/", Compressions: []rig.Compression{rig.Bzip2}}, "binary/Packages.bz2"},
		"detached":     {rig.Layout{Signing: rig.Detached, Undated: true}, "Release.gpg"},
		"unsigned":     {rig.Layout{Signing: rig.Unsigned, Components: "updates/main"}, "/Release"},
		"inline":       {rig.Layout{Signing: rig.Inline, Compressions: []rig.Compression{rig.XZ}}, "Sources.xz"},
		"every digest": {rig.Layout{ByHash: true, Hashes: []rig.Hash{rig.MD5, rig.SHA256, rig.SHA512}}, "by-hash/SHA512"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := rig.NewRepo(t, c.layout, odd...)
			mirror := rig.NewMirror(t, repo)
			apt := rig.NewApt(t, repo.Sources(mirror.URL()))
			apt.Sync(repo.Current())
			apt.Sync(repo.Publish(hello))
			if mirror.Requests(c.asked).Bytes() == 0 {
				t.Errorf("apt did not get %s: %v", c.asked, mirror.Requests(""))
			}
		})
	}
}

func TestAptUpdatesByPDiff(t *testing.T) {
	t.Parallel()
	repo := rig.NewRepo(t, rig.Layout{PDiffs: true}, rig.Packages("lib", 40, 0)...)
	mirror := rig.NewMirror(t, repo)
	apt := rig.NewApt(t, repo.Sources(mirror.URL()))
	apt.Update()
	mirror.Forget()
	repo.Publish(hello)
	apt.Sync(repo.Publish(rig.Package{Name: "lib-07", Version: "2.0"}))
	if len(mirror.Requests("Packages.gz")) > 0 {
		t.Errorf("apt fetched the whole index: %v", mirror.Requests("dists"))
	}
}

func TestAptCopesWithQuirks(t *testing.T) {
	t.Parallel()
	for name, quirk := range map[string]rig.Behaviour{
		"no ranges": rig.All(rig.On(".deb", rig.First(1, rig.Cut(500))), rig.IgnoreRanges),
		"closes":    rig.CloseEach,
		"redirects": rig.Redirect,
		"chunked":   rig.Chunked,
		"like S3":   rig.PlusIsSpace,
		"slow":      rig.All(rig.Delay(time.Millisecond), rig.Throttle(1<<20)),
		"password":  rig.BasicAuth("user", "secret"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := rig.NewRepo(t, rig.Layout{}, hello, odd[0])
			mirror := rig.NewTLSMirror(t, repo, quirk)
			rig.NewApt(t, repo.Sources(mirror.URL())).Login(mirror.Origin(), "user", "secret").Sync(repo.Current())
		})
	}
}

func TestAptNoticesFaults(t *testing.T) {
	t.Parallel()
	for complaint, c := range map[string]struct {
		layout rig.Layout
		fault  rig.Behaviour
	}{
		"Hash Sum mismatch": {fault: rig.On("Packages", rig.Corrupt)},
		"NOSPLIT":           {fault: rig.LoginPage},
		"503":               {fault: rig.Status(http.StatusServiceUnavailable)},
		"401":               {fault: rig.BasicAuth("user", "secret")},
		"is expired":        {rig.Layout{ValidFor: time.Hour}, rig.Honest},
	} {
		t.Run(complaint, func(t *testing.T) {
			t.Parallel()
			repo := rig.NewRepo(t, c.layout, hello)
			got := rig.NewApt(t, repo.Sources(rig.NewMirror(t, repo, c.fault).URL())).Start("update").Wait()
			if got.Exit == 0 || !strings.Contains(got.Output, complaint) {
				t.Errorf("apt exited with %d:\n%s", got.Exit, got.Output)
			}
		})
	}
}

func TestAptResumes(t *testing.T) {
	t.Parallel()
	repo := rig.NewRepo(t, rig.Layout{}, hello)
	mirror := rig.NewMirror(t, repo)
	apt := rig.NewApt(t, repo.Sources(mirror.URL()))
	apt.Update()
	apt.Resume(hello, rig.Head(t, mirror.URL()+"/"+repo.Path(hello)).Header.Get("Last-Modified"))
	if asked := mirror.Requests(".deb"); asked.Bytes() != len(hello.Deb())/2 {
		t.Errorf("apt did not ask for just the second half: %v", asked)
	}
}

func TestProxyResolvesPublicNames(t *testing.T) {
	t.Parallel()
	repo := rig.NewRepo(t, rig.Layout{}, hello)
	for _, mirror := range []*rig.Mirror{rig.NewMirror(t, repo), rig.NewTLSMirror(t, repo)} {
		rig.NewApt(t, repo.Sources(mirror.PublicURL())).Proxy(rig.NewProxy(t, mirror).URL).Sync(repo.Current())
	}
}

func TestFrozenMirrorLags(t *testing.T) {
	t.Parallel()
	repo := rig.NewRepo(t, rig.Layout{})
	mirror := rig.NewMirror(t, repo)
	mirror.Freeze(repo.Current())
	repo.Publish(hello)
	url := mirror.URL() + "/" + repo.Path(hello)
	rig.Get(t, url).Expect(http.StatusNotFound, []byte("404 page not found\n"))
	mirror.Freeze(nil)
	rig.Get(t, url).Expect(http.StatusOK, hello.Deb())
}

func TestPeakCountsOnlyOpenConnections(t *testing.T) {
	t.Parallel()
	repo := rig.NewRepo(t, rig.Layout{}, hello)
	mirror := rig.NewMirror(t, repo, rig.On(".deb", rig.Stall(10)))
	for range 3 {
		rig.Pipeline(t, mirror.Host(), "GET / HTTP/1.1\r\nHost: mirror\r\n\r\n")
	}
	for want := 1; want <= 3; want++ {
		rig.Open(t, http.MethodGet, mirror.URL()+"/"+repo.Path(hello))
		if got := mirror.PeakConnections(); got != want {
			t.Fatalf("the peak is %d, want %d", got, want)
		}
	}
}

func TestDpkgReadsPackages(t *testing.T) {
	t.Parallel()
	got := rig.Run(t, "dpkg-deb", "--contents", rig.TempFile(t, "hello.deb", hello.Deb()))
	if got.Exit != 0 || !strings.Contains(got.Output, "hello.bin") {
		t.Errorf("dpkg-deb exited with %d:\n%s", got.Exit, got.Output)
	}
}
