package directory

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"aptriever/domain/config"
	"aptriever/domain/pool"
	"aptriever/ports"
)

func movedTo(location string) answerer {
	return func(r *http.Request) (*http.Response, error) {
		if r.URL.String() == location {
			return page(urls)(r)
		}
		return redirectTo(location)(r)
	}
}

func TestRedirectNeverReachesLoopback(t *testing.T) {
	local := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for _, location := range []string{local, strings.Replace(local, "127.0.0.1", "localhost", 1)} {
		d := answeredBy(redirectTo(location))
		guardOf(d).public = newGuard(config.Proxy{}).public
		if _, err := d.Mirrors(t.Context(), pool.UbuntuNearby); !errors.Is(err, ports.ErrForbidden) {
			t.Errorf("%s: got %v", location, err)
		}
	}
}

func TestOnlyPublicAddressesPass(t *testing.T) {
	for to, want := range map[string]bool{
		"192.0.2.1:80": true, "[2001:db8::1]:443": true,
		"10.0.0.1:80": false, "169.254.1.1:80": false, "[::ffff:10.0.0.1]:80": false, "[fe80::1%eth0]:80": false, ":80": false,
	} {
		if err := refuseUnlessPublic("tcp", to, nil); (err == nil) != want {
			t.Errorf("%s: got %v", to, err)
		}
	}
}

func TestRedirects(t *testing.T) {
	proxy := config.Proxy{HTTP: "http://proxy.example", HTTPS: "http://proxy.example", Except: "direct.example"}
	for _, c := range []struct {
		proxy    config.Proxy
		list     pool.List
		location string
		cause    string
	}{
		{config.Proxy{}, pool.UbuntuNearby, "https://new.example/list", ""},
		{config.Proxy{}, pool.AlpineList, "http://new.example/list", "https to http"},
		{config.Proxy{}, pool.UbuntuNearby, "/again", "more than 5 redirects"},
		{proxy, pool.UbuntuNearby, strings.Replace(string(pool.UbuntuNearby), "http", "https", 1), ""},
		{proxy, pool.UbuntuNearby, "http://direct.example/list", ""},
		{proxy, pool.UbuntuNearby, "http://intranet.example/list", "parent proxy"},
	} {
		_, err := offline(movedTo(c.location), c.proxy).Mirrors(t.Context(), c.list)
		if c.cause != "" {
			wantError(t, err, c.cause)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestParentProxyIsUsed(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI, " ", r.UserAgent()) })
	d := New(Options{UserAgent: userAgent, Proxy: config.Proxy{HTTP: proxy}})
	got, err := d.web.ask(t.Context(), query{url: "http://lists.example/x", maxBytes: maxListBytes, patience: listPatience})
	if got != "http://lists.example/x "+userAgent {
		t.Errorf("got %q, %v", got, err)
	}
}
