package stats

import (
	"cmp"
	"math/bits"
	"net/http"
	"time"

	"aptriever/domain/event"
)

// These keep the report to one screen. The scheduler has fewer rules.
const (
	listedMirrors = 3
	listedRules   = 8
)

// A Tally adds up events. The zero value counts all that it is given.
type Tally struct {
	Since time.Time // earlier events are left out

	sums       Report
	splitBytes float64
	bestBytes  float64 // of splitBytes, those from each fill's best endpoint
	seats      [bits.UintSize]Seats
	rules      ledger[Rule]
	mirrors    ledger[Mirror]
}

// Add counts one event.
func (t *Tally) Add(row event.Event) {
	at := row.Head().Time
	if at.Before(t.Since) {
		return
	}
	t.cover(at)
	switch row := row.(type) {
	case *event.Request:
		t.addRequest(row)
	case *event.Fill:
		t.addFill(row)
	case *event.Poll:
		t.addPoll(row)
	}
}

// cover cannot go by order: a row bears its start, and is written at its end.
func (t *Tally) cover(at time.Time) {
	t.sums.Events++
	if t.sums.From.IsZero() || at.Before(t.sums.From) {
		t.sums.From = at
	}
	if at.After(t.sums.To) {
		t.sums.To = at
	}
}

func (t *Tally) addRequest(row *event.Request) {
	if row.Status == http.StatusFound && row.Cache == "" {
		return // apt was sent to ask again, and that request has its own row
	}
	r := &t.sums.Requests
	r.Total++
	r.Served += row.Bytes
	switch {
	case row.Outcome == event.Failed:
		r.Failed++
	case row.Outcome != event.OK || row.Cache == event.Bypass || row.Cache == "":
	case row.Prefetched: // its download was early, not spared
		r.Cacheable++
		t.sums.Prefetch.Used++
		t.sums.Prefetch.UsedBytes += row.Bytes
	case row.Cache == event.Miss:
		r.Cacheable++
	default:
		r.Cacheable++
		r.Hits++
		r.Saved += row.Bytes
	}
}

func (t *Tally) addFill(row *event.Fill) {
	for _, share := range row.Endpoints {
		t.addShare(share)
	}
	for _, transfer := range row.Transfers {
		if transfer.Role == "duplicate" {
			t.sums.Duplicates.add(transfer)
		}
	}
	if row.Prefetch {
		t.sums.Prefetch.Files++
		t.sums.Prefetch.Bytes += row.Received
	}
	switch row.Outcome {
	case event.OK:
		t.addRace(row)
		t.addSeats(row)
	case event.Failed:
		t.sums.Racing.Failed++
	}
}

func (d *Duplicates) add(transfer event.Transfer) {
	d.Sent++
	d.Wasted += transfer.Wasted
	d.Saved += transfer.Saved
	if transfer.Saved > 0 {
		d.Paid++
	}
}

func (t *Tally) addRace(row *event.Fill) {
	r := &t.sums.Racing
	r.Fills++
	r.Bytes += row.Size
	r.Extra += max(0, row.Received-row.Size)
	if row.Gain > 1 {
		r.Split++
		t.splitBytes += float64(row.Size)
		t.bestBytes += float64(row.Size) / row.Gain
	}
}

// addSeats groups by powers of two: 1, 2, 3 to 4, 5 to 8, and so on.
func (t *Tally) addSeats(row *event.Fill) {
	if row.Seats < 1 || row.Rate <= 0 || row.Size <= 0 {
		return
	}
	power := bits.Len(uint(row.Seats - 1))
	s := &t.seats[power]
	s.Most = 1 << power
	s.Least = s.Most/2 + 1
	s.Fills++
	s.Bytes += row.Size
	s.Rate += (row.Rate - s.Rate) * ratio(row.Size, s.Bytes)
}

func (t *Tally) addShare(share event.Share) {
	var failures int64
	for _, n := range share.Errors {
		failures += int64(n)
	}
	rule := t.rules.entry(cmp.Or(share.Seated, "other"))
	rule.Parts++
	rule.Bytes += share.Bytes
	rule.Errors += failures

	m := t.mirrors.entry(hostOf(share.Mirror))
	m.Rate, m.TTFB = cmp.Or(share.Rate, m.Rate), cmp.Or(share.TTFB, m.TTFB)
	m.Bytes += share.Bytes
	m.Errors += failures
}

func (t *Tally) addPoll(row *event.Poll) {
	for _, seen := range row.Observations {
		if seen.Date.IsZero() {
			continue
		}
		m := t.mirrors.entry(hostOf(seen.Mirror))
		m.Compared++
		m.WorstLag = max(m.WorstLag, seen.Lag)
		if seen.Lag > 0 {
			m.Behind++
		}
	}
}

// Report gives what the events so far come to.
func (t *Tally) Report() Report {
	r := t.sums
	r.Requests.HitRate = ratio(r.Requests.Hits, r.Requests.Cacheable)
	r.Racing.Overhead = ratio(r.Racing.Extra, r.Racing.Bytes)
	r.Racing.Gain = ratio(t.splitBytes, t.bestBytes)
	r.Seats = filter(t.seats[:], func(s Seats) bool { return s.Fills > 0 })

	rules := t.rules.list(func(r *Rule, name string) { r.Name = name })
	r.Seating = first(rules, listedRules, func(r Rule) float64 { return -float64(r.Bytes) })

	mirrors := t.mirrors.list(func(m *Mirror, host string) { m.Host = host })
	scored := filter(mirrors, func(m Mirror) bool { return m.Rate > 0 })
	behind := filter(mirrors, func(m Mirror) bool { return m.Behind > 0 })
	r.Slowest = first(scored, listedMirrors, func(m Mirror) float64 { return m.Rate })
	r.Lagging = first(behind, listedMirrors, func(m Mirror) float64 { return -m.WorstLag })
	return r
}

func ratio[N int64 | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
