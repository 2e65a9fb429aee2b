package serve

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/domain/access"
	"aptriever/ports"
)

// A session is one connection.
type session struct {
	*Server
	client     archive.Client
	address    string
	since      time.Time     // its first request
	list       *fetch.Client // made by the first request for a file
	redirected atomic.Bool

	rights    access.Rights
	balanced  bool // its client is behind a trusted proxy
	forwarded bool // what rights was worked out for
}

func (s *Server) newSession(client netip.Addr) *session {
	return &session{Server: s, client: archive.Client{Addr: client}, address: client.String()}
}

// Expect implements ports.Session.
func (s *session) Expect(request ports.Request) ports.Reply {
	now, forwarded := s.Engine.Clock.Now(), s.balanced || isForwarded(request.Header)
	if s.since.IsZero() || forwarded != s.forwarded {
		s.rights, s.forwarded = access.Of(s.client.Addr, forwarded, s.Engine.Network.Site(), s.Config), forwarded
	}
	// Behind a balancer this node sees only some of a client's requests, and cannot tell where an update begins.
	if s.since.IsZero() || s.balanced {
		s.since = now
	}
	return newReply(s, request, now)
}

// turn gives the next place in the client's order of reading. A connection that begins by following a
// redirect is apt back from a cut, and carries on with the list that it has shown already.
func (s *session) turn(follows bool) fetch.Turn {
	if s.list == nil && follows {
		s.list = s.parked.take(s.client.Addr)
		s.redirected.Store(true)
	}
	if s.list == nil {
		s.list = s.Engine.NewClient(s.client.Addr)
	}
	return s.list.Next()
}

// Close implements ports.Session.
func (s *session) Close() {
	switch {
	case s.list == nil:
	case s.redirected.Load() && s.list.Waits():
		s.park(s.client.Addr, s.list)
	default:
		s.list.Leave()
	}
}

// parking holds the lists of clients that may be back in a moment.
type parking struct {
	mu    sync.Mutex
	lists map[*parked]bool
}

type parked struct {
	from netip.Addr
	list *fetch.Client
}

func (s *Server) park(client netip.Addr, list *fetch.Client) {
	p, entry := &s.parked, &parked{client, list}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lists == nil {
		p.lists = map[*parked]bool{}
	}
	p.lists[entry] = true
	s.Engine.Clock.AfterFunc(s.Engine.K.Grace, func() {
		p.mu.Lock()
		unclaimed := p.lists[entry]
		delete(p.lists, entry)
		p.mu.Unlock()
		if unclaimed {
			list.Leave()
		}
	})
}

// take gives a list that was parked from an address, or nil.
func (p *parking) take(client netip.Addr) *fetch.Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	for entry := range p.lists {
		if entry.from == client {
			delete(p.lists, entry)
			return entry.list
		}
	}
	return nil
}
