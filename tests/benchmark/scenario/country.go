package scenario

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Country is where a site or a mirror is.
type Country struct {
	Code, Name, Continent string
	Airport               string // of its main exchange

	hub     point
	spread  float64 // degrees around the hub in which its mirrors are
	mirrors int     // its weight in the draw
}

// A point is a latitude and a longitude, in degrees.
type point struct{ north, east float64 }

// countries has about the distributions' own bias: half of all mirrors are in Europe.
var countries = []Country{
	{"DE", "Germany", "Europe", "FRA", point{50.1, 8.7}, 3, 55},
	{"FR", "France", "Europe", "CDG", point{48.9, 2.4}, 3, 35},
	{"NL", "Netherlands", "Europe", "AMS", point{52.4, 4.9}, 1, 30},
	{"GB", "United Kingdom", "Europe", "LHR", point{51.5, -0.1}, 2, 25},
	{"SE", "Sweden", "Europe", "ARN", point{59.3, 18.1}, 3, 25},
	{"PL", "Poland", "Europe", "WAW", point{52.2, 21.0}, 2, 25},
	{"CH", "Switzerland", "Europe", "ZRH", point{47.4, 8.5}, 1, 20},
	{"IT", "Italy", "Europe", "MXP", point{45.5, 9.2}, 3, 20},
	{"ES", "Spain", "Europe", "MAD", point{40.4, -3.7}, 3, 20},
	{"RO", "Romania", "Europe", "OTP", point{44.4, 26.1}, 2, 25},
	{"US", "United States", "North America", "ORD", point{41.9, -87.6}, 12, 90},
	{"CA", "Canada", "North America", "YYZ", point{43.7, -79.4}, 5, 20},
	{"BR", "Brazil", "South America", "GRU", point{-23.5, -46.6}, 6, 20},
	{"CL", "Chile", "South America", "SCL", point{-33.4, -70.7}, 2, 10},
	{"JP", "Japan", "Asia", "NRT", point{35.7, 139.7}, 3, 25},
	{"CN", "China", "Asia", "PVG", point{31.2, 121.5}, 8, 30},
	{"KR", "South Korea", "Asia", "ICN", point{37.6, 127.0}, 1, 15},
	{"TW", "Taiwan", "Asia", "TPE", point{25.0, 121.5}, 1, 15},
	{"SG", "Singapore", "Asia", "SIN", point{1.3, 103.8}, 0, 15},
	{"ID", "Indonesia", "Asia", "CGK", point{-6.2, 106.8}, 3, 20},
	{"IN", "India", "Asia", "BOM", point{19.1, 72.9}, 7, 15},
	{"AU", "Australia", "Oceania", "SYD", point{-33.9, 151.2}, 6, 20},
	{"NZ", "New Zealand", "Oceania", "AKL", point{-36.8, 174.8}, 2, 8},
	{"ZA", "South Africa", "Africa", "JNB", point{-26.2, 28.0}, 4, 8},
	{"KE", "Kenya", "Africa", "NBO", point{-1.3, 36.8}, 1, 4},
}

// countryOf gives the zero Country for a code that is not in the table.
func countryOf(code string) Country {
	if i := slices.IndexFunc(countries, func(c Country) bool { return c.Code == code }); i >= 0 {
		return countries[i]
	}
	return Country{}
}

func drawCountry(r *rand.Rand) Country {
	var chosen Country
	total := 0
	for _, c := range countries {
		if total += c.mirrors; r.IntN(total) < c.mirrors {
			chosen = c
		}
	}
	return chosen
}

func (c Country) drawPoint(r *rand.Rand) point {
	return point{c.hub.north + between(r, -c.spread, c.spread), c.hub.east + between(r, -c.spread, c.spread)}
}

// kilometresTo follows the great circle.
func (p point) kilometresTo(q point) float64 {
	const earthRadius, radians = 6371, math.Pi / 180
	sinP, cosP := math.Sincos(p.north * radians)
	sinQ, cosQ := math.Sincos(q.north * radians)
	return earthRadius * math.Acos(min(1, sinP*sinQ+cosP*cosQ*math.Cos((p.east-q.east)*radians)))
}

func between(r *rand.Rand, low, high float64) float64 { return low + r.Float64()*(high-low) }
