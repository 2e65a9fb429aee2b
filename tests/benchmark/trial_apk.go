package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"strings"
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
	suite := alpine
	suite.wanted = []string{alpine.application}
	return append(s.apkAdd(ctx, suite, "one application"), s.apkAdd(ctx, alpine, "unrelated programs")...)
}

func (s *study) apkAdd(ctx context.Context, alpine alpineOffer, of string) []figure {
	theirs := s.cost(ctx, s.enter(best, best), func() float64 { return alpine.install(alpine.mirrors[s.scenario.Best]) })
	ours := s.cost(ctx, alpine.addTo(s.enter(aptriever, strings.ReplaceAll(of, " ", "-"))), func() float64 { return alpine.install(daemonURL + "/" + scenario.Alpine) })
	what := fmt.Sprintf("%d of %d Alpine packages for %s, from %d ms away", apkInstalled, apkListed, of, apkRTT)
	return []figure{timed(what, ours.seconds, theirs.seconds, goingDirect, 1.0/3), weighed("bytes of those", ours, theirs, goingDirect, unpromised)}
}

// An alpineOffer is a generated repository on all mirrors, and what a client wants of it.
type alpineOffer struct {
	mirrors     []string
	key         *rig.ApkKey
	wanted      []string
	application string // needs as many packages as the wanted come to
}

func (s *study) offerAlpine(ctx context.Context, listed, installed int) alpineOffer {
	graph := drawApks(listed)
	wanted, application := graph.choose(installed), graph.addApplication(installed)
	repo := rig.NewApkRepo(graph.packages...)
	repo.Current().Save(filepath.Join(s.world.Root(), scenario.Alpine))
	offer := alpineOffer{key: repo.Key, wanted: wanted, application: application}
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
