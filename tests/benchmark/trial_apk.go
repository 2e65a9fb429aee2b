package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

const (
	apkListed    = 2500
	apkInstalled = 50
	apkRTT       = 80
)

func (s *study) apk(ctx context.Context) []figure {
	s.rearrange(ctx, func(to *scenario.Scenario) {
		for i := range to.Mirrors {
			to.Mirrors[i].RTT = apkRTT
		}
	})
	alpine := s.offerAlpine(ctx, apkListed, apkInstalled)
	theirs := s.cost(ctx, s.enter(best, best), func() float64 { return alpine.install(alpine.mirrors[s.scenario.Best]) })
	ours := s.cost(ctx, alpine.addTo(s.enter(aptriever, aptriever)), func() float64 { return alpine.install(daemonURL + "/" + scenario.Alpine) })
	what := fmt.Sprintf("%d of %d Alpine packages, one at a time, from %d ms away", apkInstalled, apkListed, apkRTT)
	return []figure{timed(what, ours.seconds, theirs.seconds, goingDirect, 1.0/3), weighed("bytes of those", ours, theirs, goingDirect, unpromised)}
}

// An alpineOffer is a generated repository on all mirrors, and what a client wants of it.
type alpineOffer struct {
	mirrors []string
	key     *rig.ApkKey
	wanted  []string
}

func (s *study) offerAlpine(ctx context.Context, listed, installed int) alpineOffer {
	graph := drawApks(listed)
	repo := rig.NewApkRepo(graph.packages...)
	repo.Current().Save(filepath.Join(s.world.Root(), scenario.Alpine))
	offer := alpineOffer{key: repo.Key, wanted: graph.choose(installed)}
	s.rearrange(ctx, func(to *scenario.Scenario) {
		for i := range to.Mirrors {
			to.Mirrors[i].Trees = []string{scenario.Debian, scenario.Alpine}
			offer.mirrors = append(offer.mirrors, "http://"+world.Host(to, i)+"/"+scenario.Alpine)
		}
	})
	return offer
}

func (o alpineOffer) addTo(c contender) contender {
	c.addArchive(scenario.Alpine, o.mirrors, c.file(o.key.Name, string(o.key.PEM())))
	return c
}

// install gives the seconds of a new machine's apk add, with its index.
func (o alpineOffer) install(root string) float64 {
	began := time.Now()
	if err := rig.NewApkClient(root, o.key).Add(o.wanted...); err != nil {
		log.Printf("apk at %s: %v", root, err)
		return failed
	}
	return time.Since(began).Seconds()
}
