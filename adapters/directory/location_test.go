package directory

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"aptriever/domain/pool"
)

const (
	trace = "h=trace.example\nip=192.0.2.1\ncolo=NRT\nloc=US\n"
	geoIP = "<Response>\n<Status>OK</Status>\n<CountryCode>KE</CountryCode>\n<CountryCode3>KEN</CountryCode3>\n</Response>\n"
)

var japan, kenya = pool.Location{Country: "JP", Continent: "142"}, pool.Location{Country: "KE", Continent: "002"}

func locating(first, second answerer) *Directory {
	return answeredBy(func(r *http.Request) (*http.Response, error) {
		if r.URL.String() == traceURL {
			return first(r)
		}
		return second(r)
	})
}

func TestColoDecides(t *testing.T) {
	for name, text := range spellings(trace) {
		if got, err := locating(page(text), page(geoIP)).Location(t.Context()); got != japan {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSecondOpinion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for i, first := range []answerer{down, silent, page("colo=XXX\nloc=US\n"), page("colo=\n"), page("<html>")} {
			for name, text := range spellings(geoIP) {
				if got, err := locating(first, page(text)).Location(t.Context()); got != kenya {
					t.Errorf("%d, %s: got %v, %v", i, name, got, err)
				}
			}
		}
	})
}

func TestUnknownLocationGivesBothCauses(t *testing.T) {
	_, err := locating(down, page(strings.Replace(geoIP, "KE", "None", 1))).Location(t.Context())
	wantError(t, err, "connection refused", `"None" is unknown`)
}

func TestCountryCodes(t *testing.T) {
	for code, want := range map[string]string{
		"us": "US003", "PR": "PR003", "CR": "CR003", "AR": "AR005", "UK": "GB150", "NC": "NC009",
		"EU": "", "ZZ": "", "150": "", "": "", "A1": "",
	} {
		if got := locate(code); got.Country+got.Continent != want {
			t.Errorf("%q: got %v", code, got)
		}
	}
}

func TestEachColoIsInOneCountry(t *testing.T) {
	seen := map[string]bool{}
	for country, codes := range colos {
		for colo := range strings.FieldsSeq(codes) {
			if len(colo) != 3 || seen[colo] || locate(country).Country != country {
				t.Errorf("%s in %s", colo, country)
			}
			seen[colo] = true
		}
	}
}

func FuzzTrace(f *testing.F) { fuzzLocation(f, parseTrace, trace) }
func FuzzGeoIP(f *testing.F) { fuzzLocation(f, parseGeoIP, geoIP) }

func fuzzLocation(f *testing.F, parse func(string) (pool.Location, error), specimen string) {
	f.Add(specimen)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := parse(text); err == nil && (len(got.Country) != 2 || len(got.Continent) != 3) {
			t.Errorf("got %v", got)
		}
	})
}
