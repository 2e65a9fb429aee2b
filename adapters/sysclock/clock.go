// Package sysclock is the system's clock.
package sysclock

import "time"

// Clock is a ports.Clock.
type Clock struct{}

// Now is time.Now.
func (Clock) Now() time.Time { return time.Now() }

// AfterFunc is time.AfterFunc.
func (Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	return time.AfterFunc(d, f).Stop
}
