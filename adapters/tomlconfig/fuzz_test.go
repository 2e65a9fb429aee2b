package tomlconfig

import (
	"net/url"
	"strings"
	"testing"

	"aptriever/domain/config"
)

func FuzzALoginGoesOnlyWhereItsFileSays(f *testing.F) {
	f.Add("machine http://a.example/debian/ login me password #secret")
	f.Add("# machine a.example\nmachine B.example:81\n\tlogin a.example\r\npassword machine default")
	f.Fuzz(func(t *testing.T, file string) {
		archive := config.Archive{Logins: parseLogins(words(file))}
		for scheme, needed := range map[string]string{"http": "http://a.example", "https": "a.example"} {
			mirror := &url.URL{Scheme: scheme, Host: "a.example", Path: "/debian"}
			if archive.Authorization(mirror) != "" && !strings.Contains(strings.ToLower(file), needed) {
				t.Errorf("%s gets one of %+v", mirror, archive.Logins)
			}
		}
	})
}

func FuzzOnlyZeroIsNoCapOnTheRate(f *testing.F) {
	for _, text := range []string{"10MB", "0.5 GiB/s", "100Mbit", "7bit", "9999999999T"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := Rate("--max-rate", text); err == nil && (got < 0 || got == 0 && strings.ContainsAny(text, "123456789")) {
			t.Errorf("got %d", got)
		}
	})
}
