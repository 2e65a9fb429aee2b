// Package httpfront serves clients over HTTP/1.1.
//
// It is a server of its own because net/http's hides pipelined requests, which the application wants to hear of early.
// A connection is one goroutine that reads, announces and answers. Only while an answer takes time does a second one
// read ahead.
package httpfront

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/ports"
)

const (
	connectionLimit = 10_000
	shutdownGrace   = 3 * time.Second
	acceptPause     = 50 * time.Millisecond
)

// A Front is a set of listeners.
type Front struct {
	listeners       []net.Listener
	tls             *tls.Config
	connectionLimit int64
}

// Listen binds all the addresses or none. With a TLS configuration, the listeners speak https.
func Listen(addresses []string, tls *tls.Config) (*Front, error) {
	f := &Front{tls: tls, connectionLimit: connectionLimit}
	for _, address := range addresses {
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
		if err != nil {
			f.Close()
			return nil, err
		}
		f.listeners = append(f.listeners, listener)
	}
	return f, nil
}

// Addrs gives the addresses that were bound, in the order asked.
func (f *Front) Addrs() []netip.AddrPort {
	addrs := make([]netip.AddrPort, len(f.listeners))
	for i, listener := range f.listeners {
		addrs[i] = addrPortOf(listener.Addr())
	}
	return addrs
}

// Serve answers clients until ctx ends, and gives the answers under way three more seconds.
// It returns when every session is closed, with an error only if a listener broke.
func (f *Front) Serve(ctx context.Context, handler ports.Handler, pages http.Handler) error {
	accepting, stop := context.WithCancel(ctx)
	defer stop()
	serving, cut := context.WithCancel(context.WithoutCancel(ctx))
	defer cut()
	s := &server{Front: f, handler: handler, pages: pages, accepting: accepting, serving: serving}
	errs := make([]error, len(f.listeners))
	for i, listener := range f.listeners {
		s.goroutines.Go(func() {
			errs[i] = s.accept(listener)
			stop()
		})
	}
	<-accepting.Done()
	f.Close()
	defer time.AfterFunc(shutdownGrace, cut).Stop()
	s.goroutines.Wait()
	return errors.Join(errs...)
}

// Close stops listening. Serve does that itself.
func (f *Front) Close() {
	for _, listener := range f.listeners {
		_ = listener.Close()
	}
}

// A server is a Front at work.
type server struct {
	*Front
	handler     ports.Handler
	pages       http.Handler
	accepting   context.Context // ends when shutdown begins
	serving     context.Context // ends when the grace is over
	connections atomic.Int64
	goroutines  sync.WaitGroup
}

func (s *server) accept(listener net.Listener) error {
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			s.admit(socket)
		case s.accepting.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return fmt.Errorf("accepting clients: %w", err)
		default: // out of descriptors or memory, which passes as connections end
			time.Sleep(acceptPause)
		}
	}
}

func (s *server) admit(socket net.Conn) {
	if s.connections.Load() >= s.connectionLimit {
		s.goroutines.Go(func() { s.turnAway(socket) })
		return
	}
	s.connections.Add(1)
	s.goroutines.Go(func() {
		defer s.connections.Add(-1)
		newConn(s, socket).serve()
	})
}

func (s *server) turnAway(socket net.Conn) {
	defer time.AfterFunc(lingerLimit, func() { _ = socket.Close() }).Stop()
	c := newConn(s, socket)
	cause := fmt.Sprintf("the limit of %d connections is reached", s.connectionLimit)
	c.queue = []*turn{refuse("", &refusal{http.StatusServiceUnavailable, cause})}
	c.lastRead = true
	c.answerAll()
	c.hangUp()
}

func addrPortOf(addr net.Addr) netip.AddrPort {
	tcp, _ := addr.(*net.TCPAddr)
	addrPort := tcp.AddrPort()
	return netip.AddrPortFrom(addrPort.Addr().Unmap(), addrPort.Port())
}
