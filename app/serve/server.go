// Package serve answers clients: it decides what each may ask for, and keeps the list of files that it is downloading.
package serve

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/app/replicate"
	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/domain/event"
	"aptriever/domain/status"
	"aptriever/ports"
)

// mostCounted bounds the clients that have totals of their own.
const mostCounted = 10_000

// IsKey reports whether a file holds OpenPGP public keys.
type IsKey func(file []byte) bool

// Parts are what a server works with.
type Parts struct {
	Config   *config.Config
	Version  status.Version
	Engine   *fetch.Engine
	Archives *archive.Registry
	Replicas *replicate.Replicas
	IsKey    IsKey
}

// A Server is a ports.Handler and a ports.Monitor.
type Server struct {
	Parts
	started time.Time
	parked  parking
	visits  visits

	mu       sync.Mutex
	totals   status.Totals
	byClient map[netip.Addr]*status.Totals
}

// New makes a server.
func New(parts Parts) *Server {
	return &Server{Parts: parts, started: parts.Engine.Clock.Now(), byClient: map[netip.Addr]*status.Totals{}}
}

// Connect implements ports.Handler.
func (s *Server) Connect(client netip.Addr) ports.Session {
	if address.In(client, s.Config.TrustedProxies) {
		return balancer{s, client}
	}
	return s.newSession(client)
}

func (s *Server) record(client netip.Addr, row *event.Request) {
	s.mu.Lock()
	if s.byClient[client] == nil {
		if len(s.byClient) >= mostCounted {
			clear(s.byClient)
		}
		s.byClient[client] = &status.Totals{}
	}
	s.totals.Count(row)
	s.byClient[client].Count(row)
	s.mu.Unlock()
	s.Engine.Events.Record(row)
}

// Status implements ports.Monitor.
func (s *Server) Status(client netip.Addr) status.Snapshot {
	snapshot := status.Snapshot{
		Version: string(s.Version), Time: s.Engine.Clock.Now(), Started: s.started, Mode: string(s.Config.Mode), Offline: s.Config.Offline,
		Received: s.Engine.Received(), Archives: s.Archives.Status(), Space: s.Engine.Store.Space(), Replicas: s.Replicas.Status(),
	}
	snapshot.Fills, snapshot.Queued = s.Engine.Fills()
	runs := s.Replicas.Fills()
	snapshot.Fills, snapshot.Queued = append(runs, snapshot.Fills...), snapshot.Queued+len(runs)
	if snapshot.Examine(s.Archives.Stale()); s.Engine.Fleet != nil {
		snapshot.ExamineFleet(s.Engine.Fleet.Troubles())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if snapshot.Totals = s.totals; s.byClient[client] != nil {
		snapshot.Yours = *s.byClient[client]
	}
	snapshot.Totals.Requests, snapshot.Yours.Requests = maps.Clone(snapshot.Totals.Requests), maps.Clone(snapshot.Yours.Requests)
	return snapshot
}
