package pool_test

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

var (
	k      = tuning.Default()
	now    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	broken = pool.Failf(pool.Broken, "cut")
	lied   = pool.Failf(pool.Wrong, "it lied")
)

func at(texts string) (addrs []netip.Addr) {
	for text := range strings.FieldsSeq(texts) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs
}

func member(host string) pool.Member {
	return pool.Member{URL: &url.URL{Scheme: "http", Host: host, Path: "/debian"}, Source: pool.Listed}
}

// newPool makes a seed and strangers, with one endpoint each.
func newPool(hosts ...string) *pool.Set {
	var members []pool.Member
	for _, host := range hosts {
		members = append(members, member(host))
	}
	members[0].Source = pool.Seed
	set := pool.NewBoard(k).NewSet("debian", members...)
	set.Pool = true
	for _, m := range set.Lookups(now, set.Seed()) {
		set.Resolved(now, m, pool.Resolution{Addrs: at("192.0.2.1")})
	}
	return set
}

func hostsOf(endpoints []*pool.Endpoint) (hosts string) {
	for _, e := range endpoints {
		hosts += e.Host
	}
	return hosts
}

func TestTheThirdFailureInARowBenchesAndBenchesDouble(t *testing.T) {
	var d pool.Destination
	for i := 1; i <= k.Strikes; i++ {
		if d.Failed(now, broken, true, k); d.Benched(now) != (i == k.Strikes) {
			t.Fatalf("after %d failures benched is %t", i, d.Benched(now))
		}
	}
	for i := 1; i < 20; i++ {
		free := d.BenchedUntil
		if d.Failed(free, broken, true, k); d.BenchedUntil.Sub(free) != min(k.Bench<<i, k.LongBench) {
			t.Fatalf("bench %d lasts %s", i+1, d.BenchedUntil.Sub(free))
		}
	}
}

func TestAnAnswerEndsABenchButNotALiars(t *testing.T) {
	set := newPool("a", "b")
	a, b := set.Endpoints()[0], set.Endpoints()[1]
	for range k.Strikes {
		a.Failed(now, broken, true, k)
	}
	set.Board().Convict(now, b.Destination, lied)
	a.Succeeded()
	if b.Succeeded(); a.Benched(now) || !b.Benched(now) {
		t.Errorf("benched: a %t, b %t", a.Benched(now), b.Benched(now))
	}
}

func TestALiarIsBenchedInEveryArchiveAndFromEveryEgressAddress(t *testing.T) {
	set := newPool("a")
	other := set.Board().NewSet("other", member("a"))
	other.Resolved(now, other.Seed(), pool.Resolution{Addrs: at("192.0.2.1 192.0.2.2 2001:db8::1"), Egress: at("2001:db8:1::1 2001:db8:2::1")})
	set.Board().Convict(now, set.Endpoints()[0].Destination, lied)
	set.Board().Convict(now, other.Endpoints()[2].Destination, lied)
	var benched []bool
	for _, e := range other.Endpoints() {
		benched = append(benched, e.Benched(now))
	}
	if !slices.Equal(benched, []bool{true, false, true, true}) {
		t.Errorf("benched are %v", benched)
	}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		lag, age time.Duration
		want     pool.Verdict
	}{{k.Freshness, 0, pool.Fresh}, {k.Freshness + 1, k.ObservationLife, pool.Laggard}, {k.Freshness + 1, k.ObservationLife + 1, pool.Unknown}} {
		var e pool.Endpoint
		e.Observe("stable", pool.Observation{At: now, Lag: c.lag})
		if own, sibling := e.Verdict(now.Add(c.age), "stable", k), e.Verdict(now.Add(c.age), "testing", k); own != c.want || sibling != c.want {
			t.Errorf("%+v: %s, and %s for a sibling", c, own, sibling)
		}
	}
}

func TestSixMissesMarkAPartialMirror(t *testing.T) {
	e := newPool("a").Seed().Endpoints[0]
	for i := 1; i <= 6; i++ {
		if e.Missed(now, "arm64", k); e.Healthy(now, "arm64", k) != (i < 6) || !e.Healthy(now, "amd64", k) {
			t.Fatalf("after %d misses it lacks %v", i, e.Lacking)
		}
	}
}

func TestNoSpeedLiftsALaggardOrALiar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := newPool("d", "c", "b", "a")
		all := set.Endpoints()
		for _, e := range all {
			e.Rate, e.TTFB = rapid.Float64Range(0, 1e9).Draw(t, "rate"), time.Duration(rapid.IntRange(0, 1e9).Draw(t, "ttfb"))
		}
		set.Board().Convict(now, all[0].Destination, lied)
		all[1].Unreachable(now, broken, true, k)
		all[2].Observe("stable", pool.Observation{At: now, Lag: 2 * k.Freshness})
		if got := hostsOf(set.Ranking(now, pool.Need{Bytes: rapid.Int64Range(0, 1<<30).Draw(t, "bytes")})); got != "abcd" {
			t.Fatalf("the ranking is %s", got)
		}
	})
}

func TestSmallFilesGoNearAndLargeOnesFast(t *testing.T) {
	set := newPool("n", "f")
	near, fast := set.Endpoints()[0], set.Endpoints()[1]
	near.TTFB, near.Rate, fast.TTFB, fast.Rate = time.Millisecond, 1e6, 50*time.Millisecond, 1e8
	for bytes, want := range map[int64]string{1000: "nf", 1e8: "fn"} {
		if got := hostsOf(set.Ranking(now, pool.Need{Bytes: bytes})); got != want {
			t.Errorf("for %d bytes the ranking is %s", bytes, got)
		}
	}
}

func TestAFanOutHoldsTwoOfAMirror(t *testing.T) {
	set := newPool("a")
	set.Resolved(now, set.Seed(), pool.Resolution{Addrs: at("192.0.2.1 192.0.2.2 192.0.2.3")})
	if all := set.Endpoints(); !pool.Fits(all[:1], all[1]) || pool.Fits(all[:2], all[2]) || pool.Fits(all[:1], all[0]) {
		t.Error("it does not")
	}
}

func TestALookupsResult(t *testing.T) {
	gone := pool.Failf(pool.Unresolved, "no answer")
	for name, c := range map[string]struct {
		pool.Resolution
		want int
	}{
		"private addresses are left out":        {pool.Resolution{Addrs: at("10.0.0.1 127.0.0.1 169.254.0.1 192.0.2.2")}, 1},
		"a silent resolver changes nothing":     {pool.Resolution{Failure: gone}, 1},
		"a name that is gone has no endpoints":  {pool.Resolution{Failure: gone, Gone: true}, 0},
		"a second name of a member has none":    {pool.Resolution{Addrs: at("192.0.2.1"), Canonical: "cdn.example"}, 0},
		"each egress address makes an endpoint": {pool.Resolution{Addrs: at("2001:db8::1"), Egress: at("2001:db8:1::1 2001:db8:2::1")}, 2},
	} {
		set := newPool("a", "b")
		set.Seed().Canonical = "cdn.example"
		if set.Resolved(now, set.Mirrors[1], c.Resolution); len(set.Mirrors[1].Endpoints) != c.want {
			t.Errorf("%s: it has %d", name, len(set.Mirrors[1].Endpoints))
		}
	}
}

func TestARoundAsksStrangersOnlyForWhatTheClientChecks(t *testing.T) {
	for _, c := range []struct {
		anyone  bool
		failure pool.Failure
		want    string
	}{{false, pool.StatusFailure(404), "a"}, {true, pool.StatusFailure(404), "abcd"}, {false, broken, "aaa"}} {
		set := newPool("a", "b", "c", "d", "e")
		round := pool.NewRound(set, pool.Choice{Origin: set.Seed(), Anyone: c.anyone})
		var asked []*pool.Endpoint
		e, failure := round.Next(now)
		for ; e != nil; e, failure = round.Next(now) {
			asked = append(asked, e)
			round.Failed(e, c.failure)
		}
		if hostsOf(asked) != c.want || failure.Cause != c.failure.Cause {
			t.Errorf("%+v: asked %s, and ended as %s", c, hostsOf(asked), failure.Cause)
		}
	}
}

func TestWhatTheClientIsTold(t *testing.T) {
	set := newPool("a", "b", "c")
	for statuses, want := range map[[3]int]int{{404, 404, 410}: 404, {404, 404, 500}: 502, {500, 429, 503}: 503, {401, 500, 500}: 401, {404, 401, 403}: 502} {
		var refusals []pool.Refusal
		for i, status := range statuses {
			refusals = append(refusals, pool.Refusal{Mirror: set.Mirrors[i], Failure: pool.StatusFailure(status)})
		}
		if got := pool.Summary(refusals, set.Seed()); got.HTTPStatus() != want || !strings.Contains(got.Detail, fmt.Sprint("a: answered ", statuses[0])) {
			t.Errorf("%v: %d, %s", statuses, got.HTTPStatus(), got.Detail)
		}
	}
}

func TestScoresOutliveARestartAndThirtyDaysOffTheList(t *testing.T) {
	before := newPool("a", "b")
	before.Endpoints()[1].Rate = 7
	before.Enlist(now, []pool.Member{member("a")})
	for age, want := range map[time.Duration]int{30*24*time.Hour - 1: 1, 30 * 24 * time.Hour: 0} {
		after := pool.NewBoard(k).NewSet("debian", member("a"))
		after.Restore(before.Scores(now.Add(age)))
		after.Enlist(now, []pool.Member{member("a"), member("b")})
		if got := after.Mirrors[1].Endpoints; len(got) != want || want > 0 && got[0].Rate != 7 {
			t.Errorf("after %s it has %v", age, got)
		}
	}
}

func TestThreeStrangeHandshakesInARowMeanAMove(t *testing.T) {
	set := newPool("a")
	for i, measured := range []int{99, 99, 10, 99, 99, 99} {
		if set.Compare(10*time.Millisecond, time.Duration(measured)*time.Millisecond); set.Moved(now) != (i == 5) {
			t.Errorf("handshake %d is misjudged", i+1)
		}
	}
}

func TestWhenAListIsDue(t *testing.T) {
	for _, c := range []struct {
		roster pool.Roster
		grown  bool
		after  time.Duration
	}{{pool.Roster{Fetched: now, Tried: now}, true, 24 * time.Hour}, {pool.Roster{Tried: now}, true, time.Hour}, {pool.Roster{Tried: now}, false, time.Minute}} {
		if c.roster.Due(now.Add(c.after), c.grown) || !c.roster.Due(now.Add(c.after+1), c.grown) {
			t.Errorf("%+v is not due just then", c)
		}
	}
}

func TestMembersComeByEchelonWithoutTheExcluded(t *testing.T) {
	listed := func(host, country, continent string) pool.Member {
		m := member(host)
		m.Location = pool.Location{Country: country, Continent: continent}
		return m
	}
	roster := &pool.Roster{}
	roster.Replace(now, []pool.Member{
		listed("far", "JP", "142"), listed("near", "FR", "150"), listed("notbad.example", "DE", "150"),
		listed("m.bad.example", "DE", "150"), listed("ftp.debian.org", "DE", "150"),
	})
	muster := pool.Muster{
		Plan: pool.Plans()[0], Rosters: map[pool.List]*pool.Roster{pool.DebianMasterlist: roster},
		Added: []*url.URL{member("added").URL}, Exclude: []string{"bad.example"}, Site: pool.Location{Country: "DE", Continent: "150"},
	}
	var hosts []string
	for _, m := range muster.Members() {
		if hosts = append(hosts, m.URL.Host); m.Source != pool.Seed && m.Reach.Allows(at("10.0.0.1")[0]) {
			t.Errorf("%s may lead to a private address", m.URL)
		}
	}
	if got := strings.Join(hosts, " "); got != "ftp.debian.org added notbad.example near far" {
		t.Errorf("the members are %s", got)
	}
}

func TestOnlyAStrongValidatorResumes(t *testing.T) {
	for tag, want := range map[string]string{`"a"`: `"a"`, "": "a date", `W/"a"`: ""} {
		if got := (pool.Validator{ETag: tag, Modified: "a date"}).Strong(); got != want {
			t.Errorf("%q gives %q", tag, got)
		}
	}
}
