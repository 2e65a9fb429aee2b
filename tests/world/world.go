// Package world is a closed network that plays the internet: mirrors, their lists, DNS,
// the location services and instance metadata, behind an emulated wire.
//
// The process that builds it becomes the site. Whatever it starts finds the world's
// resolver, certificate authority and archive keys in the usual places, and no way out.
package world

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"aptriever/tests/benchmark/scenario"
)

// Options are what a scenario does not say.
type Options struct {
	Corpus    string         // a folder of trees that mirrors serve besides what is published
	EC2       bool           // the site is an EC2 instance
	ListFault scenario.Fault // of the lists and location services: Dead, Busy or Portal
}

// A World lasts as long as its process.
type World struct {
	*Archive
	options  Options
	identity identity
	wire     *wire
	resolver resolver
	journal  journal
	trapped  atomic.Int64
	plan     atomic.Pointer[plan]
}

// New builds a scenario's world. Only a process started by [Isolate] may.
func New(ctx context.Context, s *scenario.Scenario, options Options) (*World, error) {
	dir, isolated := Isolated()
	if !isolated {
		return nil, errors.New("a world needs namespaces of its own")
	}
	w := &World{Archive: newArchive(filepath.Join(dir, "archive")), options: options}
	p := newPlan(s, options.ListFault)
	w.plan.Store(p)
	id, err := newIdentity()
	if err != nil {
		return nil, fmt.Errorf("make a certificate: %w", err)
	}
	w.identity = id
	if err := w.connect(ctx, p, id); err != nil {
		return nil, fmt.Errorf("build the network: %w", err)
	}
	if err := w.disguise(filepath.Join(dir, "disguise"), p, id); err != nil {
		return nil, fmt.Errorf("disguise the machine: %w", err)
	}
	return w, w.Arrange(ctx, s)
}

// Arrange changes to another scenario with the same mirrors: their paths and faults may differ, and the link.
func (w *World) Arrange(ctx context.Context, s *scenario.Scenario) error {
	w.plan.Store(newPlan(s, w.options.ListFault))
	w.Reset()
	return setProviders(ctx, s.Link.Providers)
}

// Reset forgets the last run, but for [World.Trapped], and starts the link's timetable again.
func (w *World) Reset() {
	w.wire.reset(w.plan.Load())
	w.resolver.forget()
	w.journal.forget()
}

// Trapped counts the connections that the site ever made to a private address,
// other than an EC2 instance's to its metadata.
func (w *World) Trapped() int { return int(w.trapped.Load()) }
