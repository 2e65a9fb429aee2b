package directory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aptriever/domain/pool"
)

const (
	traceURL = "https://www.cloudflare.com/cdn-cgi/trace"
	geoIPURL = "https://geoip.ubuntu.com/lookup"

	maxLocationBytes = 16 << 10
	locationPatience = 5 * time.Second // for each service; the first sweep is in no order without it
)

var errNoColo = errors.New("the answer names no colo")

// Location goes by the Cloudflare site that answers, and only failing that by where the address is registered.
func (d *Directory) Location(ctx context.Context) (pool.Location, error) {
	location, first := d.askLocation(ctx, traceURL, parseTrace)
	if first == nil {
		return location, nil
	}
	location, second := d.askLocation(ctx, geoIPURL, parseGeoIP)
	if second == nil {
		return location, nil
	}
	return pool.Location{}, fmt.Errorf("%s: %w; %s: %w", traceURL, first, geoIPURL, second)
}

func (d *Directory) askLocation(ctx context.Context, url string, parse func(string) (pool.Location, error)) (pool.Location, error) {
	text, err := d.web.ask(ctx, query{url: url, maxBytes: maxLocationBytes, patience: locationPatience})
	if err != nil {
		return pool.Location{}, err
	}
	return parse(text)
}

// parseTrace reads lines of name=value. It passes over loc, which is only the address's registration.
func parseTrace(text string) (pool.Location, error) {
	for line := range strings.Lines(strings.ToUpper(text)) {
		if colo, found := strings.CutPrefix(strings.TrimSpace(line), "COLO="); found {
			return placed(countryOfColo(colo), "colo", colo)
		}
	}
	return pool.Location{}, errNoColo
}

func parseGeoIP(text string) (pool.Location, error) {
	var response struct {
		Country string `xml:"countrycode"`
	}
	if err := decodeXML(text, &response); err != nil {
		return pool.Location{}, fmt.Errorf("the answer is no whole XML document: %w", err)
	}
	return placed(response.Country, "country", response.Country)
}

// placed blames what the service said if it leads to no country.
func placed(country, field, said string) (pool.Location, error) {
	location := locate(country)
	if location.Country == "" {
		return location, fmt.Errorf("the %s %.20q is unknown", field, said)
	}
	return location, nil
}
