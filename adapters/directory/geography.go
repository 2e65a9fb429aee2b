package directory

import (
	"strings"

	"golang.org/x/text/language"

	"aptriever/domain/pool"
)

var continents = []language.Region{
	language.MustParseRegion("002"), // Africa
	language.MustParseRegion("003"), // North America, with Central America and the Caribbean
	language.MustParseRegion("005"), // South America
	language.MustParseRegion("009"), // Oceania
	language.MustParseRegion("142"), // Asia
	language.MustParseRegion("150"), // Europe
}

// locate gives the zero Location for what is no country's code.
func locate(code string) pool.Location {
	country, err := language.ParseRegion(strings.TrimSpace(code))
	if country = country.Canonicalize(); err != nil || !country.IsCountry() {
		return pool.Location{}
	}
	for _, continent := range continents {
		if continent.Contains(country) {
			return pool.Location{Country: country.String(), Continent: continent.String()}
		}
	}
	return pool.Location{}
}
