package e2e_test

import (
	"net/http"
	"testing"

	"aptriever/tests/rig"
)

func compressed(c ...rig.Compression) rig.Layout { return rig.Layout{Compressions: c} }

func TestEveryLayoutIsCheckedAndCached(t *testing.T) {
	withSource := rig.Package{Name: "tool", Size: 20 * kB, Source: true}
	each(t, map[string]rig.Layout{
		"flat at the root":       {Flat: "/"},
		"flat with a dot":        {Flat: "./"},
		"flat in a folder":       {Flat: "binary/"},
		"Release.gpg":            {Signing: rig.Detached},
		"unsigned":               {Signing: rig.Unsigned},
		"component updates-main": {Components: "updates/main"},
		"SHA-512 by hash":        {Hashes: []rig.Hash{rig.MD5, rig.SHA512}, ByHash: true},
		"only xz":                compressed(rig.XZ),
		"only zstd":              compressed(rig.Zstd),
		"only bzip2":             compressed(rig.Bzip2),
		"not compressed":         compressed(rig.Plain),
	}, func(t *testing.T, layout rig.Layout) {
		s := start(t, plan{way: byEmbedding, layout: layout, packages: []rig.Package{hello, oddName, withSource}})
		apt := s.updated()

		s.behave(rig.On(".deb", rig.Corrupt))
		expectRefusal(t, s.get(hello), "", gatewayErrors...)

		s.behave()
		apt.Sync(s.repo.Current())
		s.expectCached()
	})
}

func TestReleaseAndItsSignatureAreServedAsAPair(t *testing.T) {
	t.Parallel()
	s := start(t, plan{layout: rig.Layout{Signing: rig.Detached}})
	given := s.repo.Current()
	for _, name := range []string{"Release", "Release.gpg"} {
		s.getInSuite(name, revalidate).Expect(http.StatusOK, given.File(s.repo.InSuite(name)))
		s.repo.Publish(hello2)
	}
}

// Such a client shows the daemon no index, so the daemon has to fetch one to expose the liar.
func TestPackagesAreCheckedAfterAnUpdateByPDiff(t *testing.T) {
	t.Parallel()
	s := start(t, plan{layout: rig.Layout{PDiffs: true}, packages: rig.Packages("lib", 40, 0), mirrors: mirrors(rig.Honest, behind)})
	apt := s.updated()
	s.repo.Publish(hello)
	apt.Update()
	s.daemon.AwaitEvent(rig.Event{Kind: "request", Path: "Packages.diff/2", Status: http.StatusOK})
	if whole := s.daemon.Events(rig.Event{Kind: "request", Path: "Packages.gz", Status: http.StatusOK}); len(whole) != 1 {
		t.Errorf("apt asked for the whole index %d times, want once", len(whole))
	}

	s.seed.Behave(rig.On(".deb", rig.Corrupt))
	apt.Download(hello)
}

func TestPackagesAreCheckedAfterAnUpdateElsewhere(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byMemberProxy, mirrors: mirrors(rig.Honest, behind)})
	s.updated()
	s.repo.Publish(hello2)
	apt := s.directApt()
	apt.Update()
	s.seed.Behave(rig.On(".deb", rig.Corrupt))
	apt.Proxy(s.daemon.URL).Download(hello2)
}

func TestAnUnlistedFileIsConfirmedBeforeItIsServedAgain(t *testing.T) {
	t.Parallel()
	const image = "main/installer-amd64/current/images/netboot/mini.iso"
	s := start(t, plan{})
	s.updated()
	g := s.repo.Current()
	for _, content := range []string{"first image", "first image", "other image"} {
		g = g.With(s.repo.InSuite(image), []byte(content))
		s.seed.Freeze(g)
		s.getInSuite(image).Expect(http.StatusOK, []byte(content))
	}
}
