package tomlconfig

import (
	"cmp"
	"math"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"aptriever/domain/config"
)

// laptopPercent is a share of the disk that nobody misses.
const laptopPercent = 5

func size(v value) (int64, error) {
	n, err := humanize.ParseBytes(spelling(v))
	switch {
	case err != nil, n > math.MaxInt64:
		return 0, v.wrongType(`a number of bytes, or text like "50GB"`)
	case n == 0:
		return 0, v.errorf(`must be more than 0; to keep nothing, set cache_dir = ""`)
	}
	return int64(n), nil
}

func percent(v value) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimRight(spelling(v), "% "), 64)
	if err != nil || !(n > 0 && n <= 100) {
		return 0, v.wrongType("a number above 0, up to 100")
	}
	return n, nil
}

// fillMode gives the mode, and what follows from it, their defaults.
func (l *loader) fillMode() error {
	c := &l.config
	if c.Mode == "" && slices.ContainsFunc(c.Listen, beyondLoopback) {
		c.Mode = config.LAN
	}
	if c.Mode = cmp.Or(c.Mode, config.Laptop); c.Mode == config.Laptop {
		c.Space.MaxPercent = cmp.Or(c.Space.MaxPercent, laptopPercent)
	}
	c.Space.MaxPercent = cmp.Or(c.Space.MaxPercent, 100)
	if _, given := l.given["keep_warm"]; !given {
		c.KeepWarm = c.Mode == config.LAN && c.Space.Keep
	}
	return nil
}

func beyondLoopback(listener string) bool {
	host, _, _ := net.SplitHostPort(listener) // it has been checked
	addr, _ := netip.ParseAddr(host)
	return host != "localhost" && !addr.IsLoopback()
}
