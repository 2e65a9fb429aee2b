package tomlconfig

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var (
	durationPart = regexp.MustCompile(`([0-9]+(?:\.[0-9]+)?) *([a-z]+) *`)
	// durationUnits go beyond time.ParseDuration's, which end at hours.
	durationUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
		"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
	}
)

func duration(v value) (time.Duration, error) {
	s := spelling(v)
	if n, err := strconv.ParseFloat(s, 64); err == nil && n == 0 {
		return 0, nil
	} else if err == nil && n > 0 {
		return 0, v.errorf("%s could be seconds or days; give it a unit, as in %q or %q", s, s+"s", s+"d")
	}
	d, ok := parseDuration(s)
	if !ok {
		return 0, v.wrongType(`a length of time like "90s", "15m", "1h30m", "7d" or "2w"`)
	}
	return d, nil
}

func parseDuration(s string) (time.Duration, bool) {
	total, rest := 0.0, s
	for _, part := range durationPart.FindAllStringSubmatch(s, -1) {
		amount, _ := strconv.ParseFloat(part[1], 64) // the pattern has checked it
		if unit, known := durationUnits[part[2]]; known {
			total, rest = total+amount*float64(unit), strings.TrimPrefix(rest, part[0])
		}
	}
	return time.Duration(total), s != "" && rest == "" && total < math.MaxInt64
}

func pollInterval(v value) (time.Duration, error) {
	d, err := duration(v)
	if 0 < d && d < time.Second {
		return 0, v.errorf(`must be at least "1s"`)
	}
	return d, err
}
