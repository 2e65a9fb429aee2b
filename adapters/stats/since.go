package stats

import (
	"fmt"
	"time"

	"github.com/prometheus/common/model"
)

// ParseSince reads a time ago, such as 7d, or a date in now's zone, with or without a time of day.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if ago, err := model.ParseDuration(text); err == nil { // unlike time's, it knows days and weeks
		return now.Add(-time.Duration(ago)), nil
	}
	for _, layout := range []string{time.DateOnly, minuteLayout, time.RFC3339} {
		if since, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return since, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is neither a time ago, like 90m, 24h or 7d, nor a date, like 2026-03-01", text)
}
