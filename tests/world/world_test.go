package world_test

import (
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

// These tests are of the world itself, so that the others cannot pass because it is broken.

func TestAptGoesDirect(t *testing.T) {
	if !isolate(t, nil) {
		return
	}
	newSite(t, 0, world.Options{}).sync("DIRECT", debian, ubuntu, ubuntuARM)
}

func TestServicesAnswerUnderTheirRealNames(t *testing.T) {
	if !isolate(t, nil) {
		return
	}
	newSite(t, 0, world.Options{})
	for url, want := range map[string]string{
		"https://mirror-master.debian.org/status/Mirrors.masterlist": "Country: DE Germany\n",
		"https://launchpad.net/ubuntu/+archivemirrors-rss":           ".example/ubuntu-ports/</link>",
		"http://mirrors.ubuntu.com/mirrors.txt":                      "http://mirror.de",
		"https://www.cloudflare.com/cdn-cgi/trace":                   "\ncolo=FRA\n",
		"https://geoip.ubuntu.com/lookup":                            "<CountryCode>DE</CountryCode>",
	} {
		if got := get(t, url); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %.300s", url, want, got)
		}
	}
}

func TestTwinsAreAliases(t *testing.T) {
	if !isolate(t, nil) {
		return
	}
	mirrors := newSite(t, 0, world.Options{}).scenario.Mirrors
	m := mirrors[slices.IndexFunc(mirrors, func(m scenario.Mirror) bool { return m.Twin != "" })]
	if got, err := net.LookupCNAME(m.Twin); got != m.Host+"." {
		t.Errorf("%s is an alias of %q, %v", m.Twin, got, err)
	}
}

func TestLaggardsKeepThePreviousRelease(t *testing.T) {
	if !isolate(t, nil) {
		return
	}
	mirrors := newSite(t, 0.1, world.Options{}).scenario.Mirrors
	laggard := mirrors[slices.IndexFunc(mirrors, func(m scenario.Mirror) bool { return m.Fault == scenario.Lagging })]
	date := func(host string) time.Time {
		_, rest, _ := strings.Cut(get(t, "http://"+host+"/debian/dists/trixie/InRelease"), "\nDate: ")
		field, _, _ := strings.Cut(rest, "\n")
		parsed, err := time.Parse(time.RFC1123, field)
		must(t, err)
		return parsed
	}
	if lag := date("ftp.debian.org").Sub(date(laggard.Host)); lag.Round(time.Hour) != world.Lag {
		t.Errorf("%s is %v behind", laggard.Host, lag)
	}
}

func TestMetadataNeedsAToken(t *testing.T) {
	if !isolate(t, nil) {
		return
	}
	s := newSite(t, 0, world.Options{EC2: true})
	for _, base := range []string{"http://169.254.169.254/latest/", "http://[fd00:ec2::254]/latest/"} {
		region := base + "meta-data/placement/region"
		token, err := io.ReadAll(rig.Open(t, http.MethodPut, base+"api/token", "X-aws-ec2-metadata-token-ttl-seconds: 60").Body)
		must(t, err)
		rig.Get(t, region).Expect(http.StatusUnauthorized, nil)
		rig.Get(t, region, "X-aws-ec2-metadata-token: "+string(token)).Expect(http.StatusOK, []byte(scenario.EC2Region))
	}
	if s.Trapped() > 0 {
		t.Error("an instance's own metadata counts as a trap")
	}
}

func TestEveryBaitSpringsTheTrap(t *testing.T) {
	if !isolate(t, nil) {
		return
	}
	s := newSite(t, mostlyFaulty, world.Options{})
	for _, m := range s.scenario.Mirrors {
		if m.Fault == scenario.Private || m.Fault == scenario.Lure {
			before := s.Trapped()
			get(t, "http://"+m.Host+"/debian/dists/trixie/InRelease")
			rig.Eventually(t, m.Host+" is trapped", func() bool { return s.Trapped() > before })
		}
	}
	if s.Trapped() == 0 {
		t.Error("there is no bait")
	}
}

// get trusts what the site trusts, and follows redirects.
func get(t *testing.T, url string) string {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}
