package release_test

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"testing"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/domain/tuning"
)

const day = 24 * time.Hour

var start = time.Date(2026, 1, 20, 0, 0, 0, 0, time.UTC)

// published gives a verified release of the stable suite, from a day in January.
func published(date int) *release.Body { return bodyOf(date, release.Verified, "Suite: stable\n") }

func bodyOf(date int, trust release.Trust, fields string) *release.Body {
	at := time.Date(2026, 1, date, 0, 0, 0, 0, time.UTC)
	body, _ := release.NewBody([]byte("Date: "+at.Format(time.RFC1123)+"\n"+fields), nil, trust)
	return body
}

// A script plays the mirrors, and writes down what an election or a sweep does. Mirrors are named by one letter.
type script struct {
	release.Terms
	t       *testing.T
	k       *tuning.Constants
	now     time.Time
	machine interface {
		Step(time.Time, release.Event) []release.Command
	}
	asks   []release.Ask // not answered
	result release.Decide
	closed bool
	log    []string
}

// newScript makes a configured set, whose mirrors are ever farther away.
func newScript(t *testing.T, path route.Path, names ...string) *script {
	s := &script{t: t, k: tuning.Default(), now: start}
	var members []pool.Member
	for _, name := range names {
		members = append(members, pool.Member{URL: &url.URL{Scheme: "http", Host: name}, Source: pool.Configured})
	}
	set := pool.NewBoard(s.k).NewSet("debian", members...)
	for i, m := range set.Lookups(s.now, set.Seed()) {
		set.Resolved(s.now, m, pool.Resolution{Addrs: []netip.Addr{netip.MustParseAddr("192.0.2.1")}})
		m.Endpoints[0].Timed(time.Duration(10+i) * time.Millisecond)
	}
	s.Terms = release.Terms{Set: set, History: &release.History{Path: path}, Origin: set.Seed(), Keyring: true}
	return s
}

func stable(t *testing.T, names ...string) *script {
	return newScript(t, "dists/stable/InRelease", names...)
}

// pooled makes the first mirror a pool's seed, and the others strangers from a list.
func (s *script) pooled() *script {
	for _, m := range s.Set.Mirrors {
		m.Source = pool.Listed
	}
	s.Set.Pool, s.Set.Seed().Source = true, pool.Seed
	return s
}

func (s *script) elect() {
	s.machine, s.asks, s.log, s.closed, s.result = release.NewElection(s.k, s.Terms), nil, nil, false, release.Decide{}
	s.step(release.Woke{})
}

func (s *script) step(e release.Event) {
	for _, command := range s.machine.Step(s.now, e) {
		switch c := command.(type) {
		case release.Ask:
			s.asks = append(s.asks, c)
			s.log = append(s.log, map[bool]string{true: "peek ", false: "fetch "}[c.Peek]+c.Endpoint.Host)
		case release.Decide:
			s.result = c
			if c.Failure.Failed() {
				s.log = append(s.log, "fail: "+string(c.Failure.Cause))
			} else if c.Body.Release != nil {
				s.log = append(s.log, fmt.Sprint("serve ", c.Body.Date.Day()))
			}
		case release.Close:
			s.closed = true
		}
	}
}

// expect checks what was done since it was last called.
func (s *script) expect(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.log, want) {
		s.t.Fatalf("the machine did %q, want %q", s.log, want)
	}
	s.log = nil
}

func (s *script) take(host string) release.Ask {
	s.t.Helper()
	i := slices.IndexFunc(s.asks, func(a release.Ask) bool { return a.Endpoint.Host == host })
	if i < 0 {
		s.t.Fatalf("%s has not been asked: %q", host, s.log)
	}
	ask := s.asks[i]
	s.asks, s.now = slices.Delete(s.asks, i, i+1), s.now.Add(time.Millisecond)
	return ask
}

func (s *script) answer(host string, body *release.Body) {
	s.t.Helper()
	ask := s.take(host)
	heard := release.Heard{Ask: ask.ID, Validator: pool.Validator{ETag: body.Digest.ETag()}}
	switch {
	case ask.Validator == heard.Validator:
		heard.Unchanged = true
	case ask.Peek:
		heard.Head, heard.Size, heard.Ranged = body.File, int64(len(body.File)), true
	default:
		heard.Body = body
	}
	s.step(heard)
}

func (s *script) refuse(host string, cause pool.Cause) {
	s.t.Helper()
	s.step(release.Heard{Ask: s.take(host).ID, Failure: pool.Failure{Cause: cause}})
}

func (s *script) wait(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end) && !s.closed; {
		s.now = s.now.Add(10 * time.Millisecond)
		s.step(release.Woke{})
	}
}

// hold runs a whole election, a minute later, in which each mirror serves the body of its place or else the last.
func (s *script) hold(bodies ...*release.Body) *release.Body {
	s.now = s.now.Add(time.Minute)
	for s.elect(); len(s.asks) > 0 && !s.closed; {
		host := s.asks[0].Endpoint.Host
		s.answer(host, bodies[min(int(host[0]-'a'), len(bodies)-1)])
	}
	return s.result.Body
}

func (s *script) endpoint(host byte) *pool.Endpoint { return s.Set.Endpoints()[host-'a'] }

func (s *script) verdict(host byte) pool.Verdict {
	return s.endpoint(host).Verdict(s.now, string(s.History.Path), s.k)
}
