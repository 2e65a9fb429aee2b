package serve

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"aptriever/app/archive"
)

// field gives a header by its canonical name.
func field(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func isForwarded(header http.Header) bool {
	return header["Via"] != nil || header["Forwarded"] != nil || header["X-Forwarded-For"] != nil || header["X-Real-Ip"] != nil
}

func isApt(userAgent string) bool { return strings.Contains(userAgent, "APT-HTTP") }

func freshnessOf(header http.Header) (f archive.Freshness) {
	directives := strings.Join(slices.Concat(header["Cache-Control"], header["Pragma"]), ",")
	for directive := range strings.SplitSeq(strings.ToLower(directives), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-cache":
			return archive.Freshness{NoCache: true}
		case "max-age":
			seconds, _ := strconv.ParseUint(strings.Trim(value, `"`), 10, 31) // too large gives the largest, and nonsense 0
			f.MaxAge = time.Duration(seconds) * time.Second
		}
	}
	return f
}
