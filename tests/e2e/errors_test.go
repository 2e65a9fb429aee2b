package e2e_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

func TestAFailedFetchNamesItsCause(t *testing.T) {
	type failure struct {
		mirrors  []rig.Behaviour
		statuses []int
		cause    string
	}
	missing := rig.Status(http.StatusNotFound)
	each(t, map[string]failure{
		"all lack it":       {mirrors(missing, missing), []int{http.StatusNotFound}, ""},
		"only one lacks it": {mirrors(missing, unavailable), gatewayErrors, "503"},
		"all are down":      {mirrors(unavailable, unavailable), gatewayErrors, "503"},
		"all lie":           {mirrors(rig.Corrupt, rig.Corrupt), gatewayErrors, "digest"},
		"redirect loop":     {mirrors(rig.RedirectTo("")), gatewayErrors, "redirect"},
		"password needed":   {mirrors(rig.BasicAuth(user, password)), []int{http.StatusUnauthorized}, ""},
		"forbidden":         {mirrors(rig.Status(http.StatusForbidden)), []int{http.StatusForbidden}, ""},
	}, func(t *testing.T, f failure) {
		var onPackages []rig.Behaviour
		for _, fault := range f.mirrors {
			onPackages = append(onPackages, rig.On(".deb", fault))
		}
		s := start(t, plan{mirrors: onPackages})
		s.updated()
		expectRefusal(t, s.get(hello), f.cause, f.statuses...)

		// Neither the error nor a bench outlasts the fault.
		s.behave()
		s.get(hello).Expect(http.StatusOK, hello.Deb())
	})
}

func TestAnUnreachableMirrorIsNotAMissingRelease(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.seed.Stop()
	expectRefusal(t, s.getRelease(), "connect", gatewayErrors...)
}

func TestABadRequestIsRefused(t *testing.T) {
	type bad struct {
		request  string
		statuses []int
	}
	malformed := []int{http.StatusBadRequest}
	outside := []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}
	each(t, map[string]bad{
		"not HTTP":      {"hello\r\n\r\n", malformed},
		"bad escape":    {raw("GET", "/test/%zz"), malformed},
		"NUL":           {raw("GET", "/test/pool/a%00.deb"), outside},
		"method":        {raw("DELETE", "/test/dists/stable/InRelease"), []int{http.StatusMethodNotAllowed}},
		"dots":          {raw("GET", "/test/../private"), outside},
		"escaped dots":  {raw("GET", "/test/%2e%2e/private"), outside},
		"escaped slash": {raw("GET", "/test/pool/..%2f..%2fprivate"), outside},
	}, func(t *testing.T, b bad) {
		// Behind the proxy, a path misread as a host still reaches nothing but our mirror.
		s := upstream(t, plan{})
		s.startBehindProxy(s.seed)
		s.seed.Put("/private", []byte("outside the root"))
		expectRefusal(t, rig.Pipeline(t, s.daemon.Host, b.request)[0], "", b.statuses...)
		expectNone(t, "the request was passed on", s.seed.Requests("private"))
	})
}

func TestCheckNamesFileLineAndReason(t *testing.T) {
	const good = "[archives.test]\nmirrors = [\"http://a.example/debian\"]\n"
	type mistake struct {
		config string
		line   int
		reason string
	}
	each(t, map[string]mistake{
		"misspelt key":    {"\ncache_dri = \"\"\n" + good, 2, "cache_dir"},
		"not TOML":        {good + "keyring = \n", 3, ""},
		"wrong type":      {"offline = \"perhaps\"\n" + good, 1, "offline"},
		"bad size":        {"\n\nmax_rate = \"fast\"\n" + good, 3, "max_rate"},
		"bad listener":    {"listen = \"nonsense\"\n" + good, 1, "listen"},
		"bad mirror":      {"[archives.test]\nmirrors = [\"gopher://a.example\"]\n", 2, "gopher"},
		"missing keyring": {good + "keyring = \"/nonexistent/archive.gpg\"\n", 3, "archive.gpg"},
	}, func(t *testing.T, m mistake) {
		expectSuccess(t, checkConfig(t, good), "")

		got := checkConfig(t, m.config)
		place := regexp.MustCompile(fmt.Sprintf(`aptriever\.toml\W+(line )?%d\b`, m.line))
		if got.Exit != 2 || !place.MatchString(got.Output) || !strings.Contains(got.Output, m.reason) {
			t.Errorf("exit %d, want 2 with the file, line %d and %q:\n%s", got.Exit, m.line, m.reason, got.Output)
		}
	})
}

func checkConfig(t *testing.T, config string) rig.Result {
	t.Helper()
	return rig.Run(t, rig.Binary(t), "check", rig.TempFile(t, "aptriever.toml", []byte(config)))
}
