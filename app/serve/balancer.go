package serve

import (
	"net/netip"
	"sync"

	"aptriever/domain/access"
	"aptriever/ports"
)

// A balancer is a connection from a trusted proxy, which carries the requests of any clients.
type balancer struct {
	server *Server
	peer   netip.Addr
}

// visits holds a session for each client behind the balancers, whose requests come on many connections.
type visits struct {
	mu     sync.Mutex
	byAddr map[netip.Addr]*visit
}

type visit struct {
	mu      sync.Mutex // a session takes one request at a time
	session *session
	users   int // requests, each until a grace after its answer; guarded by the lock of visits
}

// Expect implements ports.Session.
func (b balancer) Expect(request ports.Request) ports.Reply {
	s := b.server
	v := s.enter(access.ClientBehind(b.peer, request.Header["X-Forwarded-For"], s.Config.TrustedProxies))
	v.mu.Lock()
	defer v.mu.Unlock()
	return visitReply{v.session.Expect(request), v}
}

// Close implements ports.Session.
func (balancer) Close() {}

type visitReply struct {
	ports.Reply
	visit *visit
}

func (r visitReply) Done(status int, bodyBytes int64, err error) {
	r.Reply.Done(status, bodyBytes, err)
	s := r.visit.session.Server
	s.Engine.Clock.AfterFunc(s.Engine.K.Grace, func() { s.leave(r.visit) })
}

func (s *Server) enter(client netip.Addr) *visit {
	all := &s.visits
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byAddr == nil {
		all.byAddr = map[netip.Addr]*visit{}
	}
	if all.byAddr[client] == nil {
		all.byAddr[client] = &visit{session: s.newSession(client)}
		all.byAddr[client].session.balanced = true
	}
	all.byAddr[client].users++
	return all.byAddr[client]
}

func (s *Server) leave(v *visit) {
	all := &s.visits
	all.mu.Lock()
	v.users--
	last := v.users == 0
	if last {
		delete(all.byAddr, v.session.client.Addr)
	}
	all.mu.Unlock()
	if last {
		v.session.Close()
	}
}
