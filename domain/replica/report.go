package replica

import (
	"errors"
	"fmt"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
)

// mostFailures are named in a report, which is plenty to show what is wrong.
const mostFailures = 100

// An Action is what a run does with one file.
type Action string

// The actions.
const (
	New      Action = "new"
	Changed  Action = "changed"
	Current  Action = "current"
	Removed  Action = "removed"
	Obsolete Action = "obsolete" // and kept
)

// A Report is what a run did.
type Report struct {
	Kind Kind `json:"kind"`
	event.Tally
	Seconds  float64   `json:"seconds"`
	Rate     float64   `json:"bytes_per_second"`
	Failures []Failure `json:"failures"`
}

// A Failure is a file that is not as upstream has it. One with no name is the whole run's.
type Failure struct {
	Name   Name   `json:"name"`
	Reason string `json:"reason"`
}

func (f Failure) Error() string {
	if f.Name == "" {
		return f.Reason
	}
	return string(f.Name) + ": " + f.Reason
}

// Count adds a file.
func (r *Report) Count(a Action, size int64) {
	switch a {
	case New:
		r.New++
	case Changed:
		r.Changed++
	case Current:
		r.Current++
	case Removed:
		r.Removed++
		return
	case Obsolete:
		r.Obsolete++
		return
	}
	r.Bytes += max(size, 0)
}

// Fail adds a failure. That of the whole run or of a manifest is always named.
func (r *Report) Fail(name Name, err error, always bool) {
	if failure, _ := errors.AsType[pool.Failure](err); failure.Status == 401 {
		err = fmt.Errorf("%w: it wants a password, or has refused the one given", err)
	}
	if r.Failed++; len(r.Failures) < mostFailures || always {
		r.Failures = append(r.Failures, Failure{name, err.Error()})
	}
}

// Refused gives the report of a run that could not begin.
func Refused(kind Kind, err error) *Report {
	r := &Report{Kind: kind}
	r.Fail("", err, true)
	return r
}

// Finish adds what was received, and how long it all took.
func (r *Report) Finish(received int64, took time.Duration) {
	r.Received, r.Seconds = received, took.Round(time.Millisecond).Seconds()
	r.Rate = float64(int64(float64(received) / max(r.Seconds, 0.001)))
}

// Err sums up the failures, if there are any.
func (r *Report) Err() error {
	switch r.Failed {
	case 0:
		return nil
	case 1:
		return r.Failures[0]
	}
	return fmt.Errorf("%w; and %d more", r.Failures[0], r.Failed-1)
}

// Action says what a change does, if that is something to count.
func (c Change) Action() (Action, bool) {
	actions := [...]Action{Create: New, Replace: Changed, Note: Current, Forget: "", Remove: Removed}
	return actions[c.Act], c.Standing != Absent && c.Act != Forget
}

// Pause gives the time between two runs. One with trouble is soon made again, but trouble that stays the same, as of
// one dangling link, must not keep a large upstream busy.
func Pause(interval, took time.Duration, trouble, troubleBefore string) time.Duration {
	const soon = 45 * time.Second
	switch trouble {
	case "":
		return interval
	case troubleBefore:
		return min(interval, max(soon, 10*took))
	}
	return min(interval, soon)
}
