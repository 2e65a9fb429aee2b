package pool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"aptriever/domain/event"
)

// A Cause is a kind of failure. The empty one is success.
type Cause string

// The causes.
const (
	Missing    Cause = "missing"    // 404
	Denied     Cause = "denied"     // 401 or 403
	Busy       Cause = "busy"       // 429 or 503
	Broken     Cause = "broken"     // another error status, or a cut or malformed answer
	Refused    Cause = "refused"    // no connection could be made
	Silent     Cause = "silent"     // no answer to a dial: the mirror's fault, or the link's
	Stalled    Cause = "stalled"    // no payload for longer than the path explains
	Forbidden  Cause = "forbidden"  // by the address policy
	Unresolved Cause = "unresolved" // the name has no address
	Wrong      Cause = "wrong"      // definitive: not the bytes that were promised
	NoRanges   Cause = "no-ranges"  // the whole file came in place of a range
	Withdrawn  Cause = "withdrawn"  // aptriever no longer wanted it
	Local      Cause = "local"      // this machine's disk or verifier
)

// A Failure says why something was not fetched. The zero value is success.
type Failure struct {
	Cause      Cause
	Detail     string
	Status     int           // the mirror's, if it answered
	RetryAfter time.Duration // what the mirror asked for
	Challenge  string        // its WWW-Authenticate
}

// Failed reports whether f is a failure at all.
func (f Failure) Failed() bool { return f.Cause != "" }

func (f Failure) Error() string { return cmp.Or(f.Detail, string(f.Cause)) }

// Outcome is how an event describes f.
func (f Failure) Outcome() event.Outcome {
	switch f.Cause {
	case "":
		return event.OK
	case Withdrawn:
		return event.Abandoned
	default:
		return event.Failed
	}
}

// Failf makes a failure with a formatted detail.
func Failf(cause Cause, format string, args ...any) Failure {
	return Failure{Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// StatusFailure classifies an answer whose status brings no file.
func StatusFailure(status int) Failure {
	f := Failure{Cause: Broken, Status: status, Detail: fmt.Sprintf("answered %d", status)}
	switch status {
	case 404, 410:
		f.Cause = Missing
	case 401, 403:
		f.Cause = Denied
	case 429, 503:
		f.Cause = Busy
	}
	return f
}

// HTTPStatus is what a client is told.
func (f Failure) HTTPStatus() int {
	switch f.Cause {
	case Missing:
		return 404
	case Denied:
		return f.Status
	case Forbidden:
		return 403
	case Busy, Withdrawn:
		return 503
	case Silent, Stalled:
		return 504
	case Local:
		return 500
	default:
		return 502
	}
}

// A Refusal is one mirror's failure to deliver a file.
type Refusal struct {
	Mirror *Mirror
	Failure
}

// Summary gives the failure that a client is told of: Missing only if all lack the file, the origin's
// own denial, or else the most common cause. The detail names the first few mirrors.
func Summary(refusals []Refusal, origin *Mirror) Failure {
	count := map[Cause]int{}
	main := Failure{Cause: Missing}
	for _, r := range refusals {
		switch {
		case r.Cause == Denied && r.Mirror == origin:
			r.Detail = describe([]Refusal{r})
			return r.Failure
		case r.Cause == Denied:
			r.Cause = Broken // a stranger's demand for a password is not for the client to meet
		case r.Cause == Missing, !r.Failed():
			continue
		}
		if count[r.Cause]++; count[r.Cause] > count[main.Cause] {
			main = r.Failure
		}
	}
	main.Detail = describe(refusals)
	return main
}

func describe(refusals []Refusal) string {
	const most = 5
	var parts []string
	for _, r := range refusals {
		if part := r.Mirror.URL.Host + ": " + r.Error(); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) > most {
		parts = append(parts[:most], fmt.Sprintf("and %d more", len(parts)-most))
	}
	return strings.Join(parts, "; ")
}

// Lacks reports whether the mirror has said that it has no such file. Object stores deny what they lack.
func (f Failure) Lacks() bool { return f.Cause == Missing || f.Status == 403 }

// Passing reports whether the same request may well succeed if it is made again.
func (f Failure) Passing() bool {
	return f.Cause == Busy || f.Cause == Broken || f.Cause == Stalled || f.Cause == Withdrawn
}
