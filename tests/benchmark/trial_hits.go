package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"aptriever/tests/rig"
	"aptriever/tests/world"
)

// A package's wrapping is about 4 kB.
var smallHit, largeHit = rig.Package{Name: "small", Size: 1000}, rig.Package{Name: "large", Size: 10_000_000}

// hitRates are answers a second.
type hitRates struct{ small, large float64 }

func (s *study) hits(ctx context.Context) []figure {
	s.offer(suiteOf("hits", []rig.Package{smallHit, largeHit}))
	static, peer, ours := s.hammer(ctx, local), s.hammer(ctx, acng), s.hammer(ctx, aptriever)
	rate := func(size string, value, baseline float64, against string, least float64) figure {
		return figure{What: "hits on a " + size + " package", Value: value, Unit: "/s", Baseline: baseline, Against: against, Limit: least, AtLeast: true}
	}
	return []figure{
		rate("5 kB", ours.small, peer.small, "apt-cacher-ng", 10),
		rate("5 kB", ours.small, static.small, "nginx", 0.5),
		rate("10 MB", ours.large, peer.large, "apt-cacher-ng", unpromised),
		rate("10 MB", ours.large, static.large, "nginx", 0.9),
	}
}

// hammer has apt fill a contender's cache first.
func (s *study) hammer(ctx context.Context, name string) hitRates {
	c, rates := s.enter(name, name), hitRates{failed, failed}
	base := c.uri
	if name == acng { // wrk knows no proxies
		base = daemonURL + strings.TrimPrefix(c.uri, "http:/")
	}
	s.during(ctx, c, func(daemon) {
		if s.work(ctx, c, (*machine).updateAndFetch).fetch != failed {
			rates = hitRates{s.wrk(ctx, base, smallHit, 32), s.wrk(ctx, base, largeHit, 8)}
		}
	})
	return rates
}

// wrk takes one thread, which leaves the server a core of two.
func (s *study) wrk(ctx context.Context, base string, p rig.Package, connections int) (rate float64) {
	url := base + "/" + world.PoolPath(p, "amd64")
	out, err := output(command(ctx, "wrk", "-t1", "-d2s", fmt.Sprint("-c", connections), url))
	s.check(err)
	_, rest, _ := strings.Cut(out, "Requests/sec:")
	if _, err := fmt.Sscan(rest, &rate); err != nil || strings.Contains(out, "Non-2xx") {
		log.Print(out)
		return failed
	}
	return rate
}
