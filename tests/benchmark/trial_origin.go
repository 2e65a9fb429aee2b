package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

const (
	goingDirect = "going direct"

	crowdClients = 16
	crowdFiles   = 6 // for each
	loneFiles    = 18
)

func (s *study) originByHTTP(ctx context.Context) []figure { return s.origin(ctx, "http") }

func (s *study) originByHTTPS(ctx context.Context) []figure { return s.origin(ctx, "https") }

func (s *study) origin(ctx context.Context, scheme string) []figure {
	direct := s.directBy(scheme)
	theirs := s.once(ctx, direct, (*machine).updateAndFetch)
	ours := s.once(ctx, s.onDemand(direct.uri, aptriever), (*machine).updateAndFetch)
	return []figure{
		timed("update from an on-demand origin by "+scheme, ours.update, theirs.update, goingDirect, unpromised),
		timed("download from an on-demand origin by "+scheme, ours.fetch, theirs.fetch, goingDirect, 1/2.8),
	}
}

// directBy gives apt alone at the best mirror, by http or https.
func (s *study) directBy(scheme string) contender {
	c := s.enter(best, scheme)
	c.uri = scheme + strings.TrimPrefix(c.uri, "http")
	return c
}

// onDemand gives aptriever with no archive for an origin: as a proxy for http, and embedding https.
func (s *study) onDemand(uri, folder string) contender {
	c := s.enter(aptriever, folder)
	c.runAptriever(s.opts)
	// Any archive turns the built-in pools off, from which the origin could borrow.
	c.addArchive("other", []string{"http://other.example/other"}, world.DebianKeyring)
	if strings.HasPrefix(uri, "https:") {
		c.uri = daemonURL + "/" + uri
	} else {
		c.uri, c.aptConf = uri, proxyConf
	}
	return c
}

func (s *study) closingOrigin(ctx context.Context) []figure {
	return s.awkwardOrigin(ctx, scenario.OneShot, "closes after each answer")
}

func (s *study) redirectingOrigin(ctx context.Context) []figure {
	return s.awkwardOrigin(ctx, scenario.Signing, "redirects every file")
}

func (s *study) awkwardOrigin(ctx context.Context, fault scenario.Fault, does string) (figures []figure) {
	s.rearrange(ctx, func(to *scenario.Scenario) { to.Mirrors[to.Best].Fault = fault })
	suite := suiteOf("vendor", uneven("tool", crowdClients*crowdFiles, 40))
	s.offer(suite)
	for _, wishes := range [][][]rig.Package{{suite.AMD64[:loneFiles]}, slices.Collect(slices.Chunk(suite.AMD64, crowdFiles))} {
		direct := s.enter(best, best)
		theirs := s.crowd(ctx, direct, suite, wishes)
		ours := s.crowd(ctx, s.onDemand(direct.uri, strconv.Itoa(len(wishes))), suite, wishes)
		what := fmt.Sprintf("update and download of %d × %d files from an origin that %s", len(wishes), len(wishes[0]), does)
		figures = append(figures, timed(what, ours, theirs, goingDirect, 1))
	}
	return figures
}

// crowd starts a machine for each list of packages at once, and gives the seconds of the slowest.
func (s *study) crowd(ctx context.Context, c contender, from world.Suite, wishes [][]rig.Package) float64 {
	seconds, errs := make([]float64, len(wishes)), make([]error, len(wishes))
	s.during(ctx, c, func(daemon) {
		var machines sync.WaitGroup
		for i, packages := range wishes {
			own, place := s.bench, c
			own.job, place.dir = installing(packages, from), c.path(strconv.Itoa(i))
			machines.Go(func() {
				t, err := own.timeMachine(ctx, place, (*machine).updateAndFetch)
				seconds[i], errs[i] = t.whole(), err
			})
		}
		machines.Wait()
	})
	s.check(errors.Join(errs...))
	if slices.Contains(seconds, failed) {
		return failed
	}
	return slices.Max(seconds)
}
