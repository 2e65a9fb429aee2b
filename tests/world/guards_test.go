package world_test

import (
	"net/http"
	"slices"
	"testing"

	"aptriever/tests/rig"
)

const page = "Welcome to our web site."

func TestLANModeServesItsNetworksAndNoStranger(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t)
	l.sync(desktop, l.repo.Sources(rootAt(public)))
	l.get(router, releaseAt(public)).expect(http.StatusOK, "")
	l.get(router, releaseAt(public), "--interface", "198.51.100.1").expect(http.StatusForbidden, "allow_clients")
}

func TestLaptopModeServesOnlyItselfAndItsContainers(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t, "mode = 'laptop'")
	l.get(server, releaseAt(public)).expect(http.StatusOK, "")
	l.sync(container, l.repo.Sources(rootAt(public)))
	l.get(desktop, releaseAt(public)).expect(http.StatusForbidden, "laptop mode")
}

func TestOutsideARepositoryOnlyKeysAndChangelogsPass(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t)
	l.mirrors[public].Put("/index.html", []byte(page))
	l.mirrors[public].Put("/false.asc", []byte(page))
	l.mirrors[public].Put("/key.asc", l.repo.Key.Armoured())
	l.mirrors[changelog].Put("/changelogs/tool_changelog", []byte("First release."))
	l.get(desktop, releaseAt(public)).expect(http.StatusOK, "")

	l.get(server, "http://"+public+"/index.html").expect(http.StatusOK, page)
	for _, path := range []string{"/index.html", "/false.asc", rig.Root + "/../index.html", rig.Root + "/%2e%2e/index.html"} {
		l.get(desktop, "http://"+public+path, "--path-as-is").expect(http.StatusNotFound, "proxy_everything")
	}
	l.get(desktop, "http://"+public+"/key.asc").expect(http.StatusOK, string(l.repo.Key.Armoured()))
	l.get(desktop, "http://"+changelog+"/changelogs/tool_changelog").expect(http.StatusOK, "First release.")
}

func TestARootIsProvedForAClientWithListsFromElsewhere(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t)
	l.get(desktop, l.toolAt(public)).expect(http.StatusOK, string(tool.Deb()))
}

func TestALoginPageProvesNoRoot(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t)
	l.mirrors[public].Behave(rig.LoginPage)
	l.get(desktop, releaseAt(public))
	l.get(desktop, l.toolAt(public)).expect(http.StatusNotFound, "proxy_everything")
}

func TestAnIndexProvesARootThatHasNoRelease(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t)
	l.mirrors[public].Behave(rig.On("Release", rig.Status(http.StatusNotFound)))
	l.sync(desktop, "deb [trusted=yes] "+rootAt(public)+" stable main")
}

func TestProxyEverythingOpensPathsButNoAddresses(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t, "proxy_everything = true")
	l.mirrors[public].Put("/index.html", []byte(page))
	l.get(desktop, "http://"+public+"/index.html").expect(http.StatusOK, page)
	l.get(desktop, "http://"+private+"/index.html").expect(http.StatusForbidden, "allow_origins")
	l.expectUnasked(private)
}

func TestAClientReachesOnlyWhatItCouldByItself(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t, "connect_ports = [80]")
	// The most trusted goes first, so that the others are refused what is already cached.
	for _, client := range []struct {
		place   place
		reaches []string
	}{
		{server, []string{public, neighbour, private, loopback}},
		{container, []string{public, neighbour, private}},
		{desktop, []string{public, neighbour}},
	} {
		for _, host := range []string{public, neighbour, private, loopback, linkLocal} {
			want := http.StatusForbidden
			if slices.Contains(client.reaches, host) {
				want = http.StatusOK
			}
			l.get(client.place, releaseAt(host)).expect(want, "")
			l.get(client.place, l.toolAt(host)).expect(want, "")
			l.tunnel(client.place, host).expect(want, "")
		}
	}
	l.tunnel(router, public).expect(http.StatusForbidden, "")
	l.expectUnasked(linkLocal)
}

func TestAllowOriginsOpensPrivateNetworksButNotLinkLocalOnes(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t, "allow_origins = ['0.0.0.0/0']")
	l.sync(desktop, l.repo.Sources(rootAt(private)))
	l.get(desktop, releaseAt(linkLocal)).expect(http.StatusForbidden, "")
	l.expectUnasked(linkLocal)
}

func TestAPrivateMirrorThatTheOperatorNamedServesEveryClient(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t, "[archives.own]", "mirrors = ['"+rootAt(private)+"']")
	l.sync(desktop, l.repo.Sources(rootAt(private)))
	l.get(desktop, "http://"+private+"/other/dists/stable/InRelease").expect(http.StatusForbidden, "allow_origins")
}

func TestAPublicHostCannotRedirectToAPrivateOne(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t, "allow_origins = ['10.9.0.0/24']")
	for _, target := range []string{private, neighbour, loopback, linkLocal} {
		l.mirrors[public].Behave(rig.RedirectTo("http://" + target))
		for _, from := range []place{server, desktop} {
			l.get(from, "http://"+public+"/to-"+target+"/dists/stable/InRelease").expect(http.StatusForbidden, "")
		}
		l.expectUnasked(target)
	}
}

func TestAForwardedRequestIsNeverLocal(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	l := newLAN(t)
	l.mirrors[public].Put("/index.html", []byte(page))
	for _, header := range []string{"Via: 1.1 front", "Forwarded: for=203.0.113.9", "X-Forwarded-For: 127.0.0.1"} {
		l.get(server, releaseAt(public), "--header", header).expect(http.StatusOK, "")
		l.get(server, "http://"+public+"/index.html", "--header", header).expect(http.StatusNotFound, "")
		l.get(server, releaseAt(private), "--header", header).expect(http.StatusForbidden, "")
		l.get(server, releaseAt(loopback), "--header", header).expect(http.StatusForbidden, "")
	}
	l.expectUnasked(private, loopback)
}
