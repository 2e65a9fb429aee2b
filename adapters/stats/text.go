package stats

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

const minuteLayout = "2006-01-02 15:04"

// Text gives the report as one screen, with its times in zone.
func (r Report) Text(zone *time.Location) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, r.heading(zone))
	if r.Events > 0 {
		for _, block := range [][]string{r.summary(), r.seatingTable(), r.seatsTable(), r.slowestTable(), r.laggingTable()} {
			if len(block) > 1 { // more than a heading
				fmt.Fprintf(w, "\n%s\n", strings.Join(block, "\n"))
			}
		}
	}
	_ = w.Flush() // a Builder does not fail
	return text.String()
}

func (r Report) heading(zone *time.Location) string {
	heading := "No events"
	if r.Events > 0 {
		heading = fmt.Sprintf("%s, %s to %s", counted(r.Events, "event"), r.From.In(zone).Format(minuteLayout), r.To.In(zone).Format(minuteLayout))
	}
	if r.Skipped > 0 {
		heading += fmt.Sprintf(" (%s skipped)", counted(int64(r.Skipped), "damaged line"))
	}
	return heading
}

func (r Report) summary() []string {
	q, race, d, p := r.Requests, r.Racing, r.Duplicates, r.Prefetch
	return []string{
		fmt.Sprintf("Requests\t%s, of which %s failed", number(q.Total), number(q.Failed)),
		line("Hit rate", q.Cacheable, "%s of %s cacheable requests needed no new download", percent(q.HitRate), number(q.Cacheable)),
		fmt.Sprintf("Saved\t%s of the %s sent to clients", size(q.Saved), size(q.Served)),
		line("Downloads", race.Fills+race.Failed, "%s in %s; %s failed", size(race.Bytes), counted(race.Fills, "file"), number(race.Failed)),
		line("Racing gain", race.Split, "%.1f× the best mirror's part, on %s", race.Gain, counted(race.Split, "split file")),
		line("Overhead", race.Extra, "%s: %s received beyond the files' sizes", percent(race.Overhead), size(race.Extra)),
		line("Duplicates", d.Sent, "%s of %s paid, by an estimated %s each; %s wasted",
			number(d.Paid), number(d.Sent), span(ratio(float64(d.Saved)/1000, float64(d.Paid))), size(d.Wasted)),
		line("Prefetch", p.Files, "%s of %s used: %s of %s", number(p.Used), counted(p.Files, "file"), size(p.UsedBytes), size(p.Bytes)),
	}
}

// line says "none" when there were no cases to describe.
func line(label string, cases int64, format string, args ...any) string {
	if cases == 0 {
		return label + "\tnone"
	}
	return label + "\t" + fmt.Sprintf(format, args...)
}

func (r Report) seatingTable() []string {
	var all int64
	for _, rule := range r.Seating {
		all += rule.Bytes
	}
	return table("Mirror seated for\tDelivered\tShare\tFiles\tErrors", r.Seating, func(rule Rule) []string {
		return []string{rule.Name, size(rule.Bytes), percent(ratio(rule.Bytes, all)), number(rule.Parts), number(rule.Errors)}
	})
}

func (r Report) seatsTable() []string {
	return table("Seats at once\tDelivered\tThroughput\tFiles", r.Seats, func(s Seats) []string {
		seats := fmt.Sprint(s.Most)
		if s.Least < s.Most {
			seats = fmt.Sprintf("%d to %d", s.Least, s.Most)
		}
		return []string{seats, size(s.Bytes), speed(s.Rate), number(s.Fills)}
	})
}

func (r Report) slowestTable() []string {
	return table("Slowest mirrors\tSpeed\tFirst byte\tErrors", r.Slowest, func(m Mirror) []string {
		return []string{m.Host, speed(m.Rate), fmt.Sprintf("%.0f ms", m.TTFB), number(m.Errors)}
	})
}

func (r Report) laggingTable() []string {
	return table("Lagging mirrors\tWorst lag\tBehind", r.Lagging, func(m Mirror) []string {
		return []string{m.Host, span(m.WorstLag), number(m.Behind) + " of " + counted(m.Compared, "time")}
	})
}

func table[T any](heading string, items []T, cells func(T) []string) []string {
	const widest = 40 // leaves the other columns room on a line of 80
	lines := []string{heading}
	for _, item := range items {
		row := cells(item)
		row[0] = fmt.Sprintf("  %.*s", widest, row[0])
		lines = append(lines, strings.Join(row, "\t"))
	}
	return lines
}

func number(n int64) string        { return humanize.Comma(n) }
func size(bytes int64) string      { return humanize.Bytes(uint64(max(0, bytes))) }
func speed(rate float64) string    { return size(int64(rate)) + "/s" }
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func counted(n int64, noun string) string { return english.Plural(int(n), noun, "") }

func span(seconds float64) string {
	switch {
	case seconds < 90:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 90*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%.0f h", seconds/3600)
	default:
		return fmt.Sprintf("%.0f days", seconds/86400)
	}
}
