package directory

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"aptriever/domain/config"
	"aptriever/ports"
)

const vendorFile, uuidFile = "sys/class/dmi/id/sys_vendor", "sys/hypervisor/uuid"

// metadata answers only those who bring its token.
func metadata(region string) answerer {
	return func(r *http.Request) (*http.Response, error) {
		switch ask := r.Method + " " + r.URL.Path; {
		case ask == "PUT /latest/api/token" && r.Header.Get("X-aws-ec2-metadata-token-ttl-seconds") != "":
			return page("token==")(r)
		case ask == "GET /latest/meta-data/placement/region" && r.Header.Get("X-aws-ec2-metadata-token") == "token==":
			return page(region)(r)
		}
		return answer(http.StatusUnauthorized, http.NoBody)(r)
	}
}

func onEC2(a answerer) *Directory {
	d := answeredBy(a)
	d.system = fstest.MapFS{vendorFile: {Data: []byte("Amazon EC2\n")}}
	return d
}

func TestOnlyAmazonsHardwareIsAsked(t *testing.T) {
	for _, c := range []struct {
		file, content string
		amazon        bool
	}{
		{vendorFile, "Amazon EC2\n", true},
		{uuidFile, "ec2b17c4-0000-0000-0000-000000000000\n", true},
		{uuidFile, "EC2B17C4-0000-0000-0000-000000000000\n", true},
		{uuidFile, "C4172BEC-0000-0000-0000-000000000000\n", true},
		{uuidFile, "c4173bec-ec20-0000-0000-000000000000\n", false},
		{vendorFile, "QEMU\n", false},
		{"etc/hostname", "ec2", false},
	} {
		var asked atomic.Bool
		d := answeredBy(func(r *http.Request) (*http.Response, error) {
			asked.Store(true)
			return metadata("eu-west-1\n")(r)
		})
		d.system = fstest.MapFS{c.file: {Data: []byte(c.content)}}
		region, err := d.Region(t.Context())
		if asked.Load() != c.amazon || (region == "eu-west-1") != c.amazon || errors.Is(err, ports.ErrNotEC2) == c.amazon {
			t.Errorf("%q: got %q, %v", c.content, region, err)
		}
	}
}

func TestEitherFamilyWinsWithoutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, dead := range []string{"four.example", "six.example"} {
			start := time.Now()
			region, err := onEC2(func(r *http.Request) (*http.Response, error) {
				if r.URL.Host == dead {
					return silent(r)
				}
				return metadata("us-east-2")(r)
			}).Region(t.Context())
			if region != "us-east-2" || time.Since(start) > 0 {
				t.Errorf("without %s: got %q, %v after %s", dead, region, err, time.Since(start))
			}
		}
	})
}

func TestMetadataFailuresAreNotFinal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			a     answerer
			cause string
		}{
			{down, "connection refused"},
			{silent, "within 2s"},
			{redirectTo("http://elsewhere.example/"), "302"},
			{metadata("other.example/"), "no DNS label"},
			{metadata(strings.Repeat("a", 64)), "no DNS label"},
		} {
			_, err := onEC2(c.a).Region(t.Context())
			if wantError(t, err, c.cause); errors.Is(err, ports.ErrNotEC2) {
				t.Errorf("%v is final", err)
			}
		}
	})
}

func TestMetadataHasNoProxy(t *testing.T) {
	d := New(Options{Proxy: config.Proxy{HTTP: "http://proxy.example"}})
	if d.metadata.http.Transport.(*http.Transport).Proxy != nil {
		t.Error("it has one")
	}
}
