package rig

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

// A listener is a port on a loopback address of its own. It knows the most
// connections that it had at once.
type listener struct {
	*net.TCPListener
	mu   sync.Mutex
	open []*net.TCPConn
	peak int
}

var listeners atomic.Int32

func listen() *listener {
	ip := net.IPv4(127, 0, 0, byte(2+listeners.Add(1)%250))
	return &listener{TCPListener: must(net.ListenTCP("tcp", &net.TCPAddr{IP: ip}))}
}

func (l *listener) address() *net.TCPAddr { return l.Addr().(*net.TCPAddr) }

func (l *listener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, fmt.Errorf("accept: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open = append(slices.DeleteFunc(l.open, hungUp), conn)
	l.peak = max(l.peak, len(l.open))
	return conn, nil
}

// hungUp asks the kernel. A handler learns of a close late, so by its count a
// client that closes and dials again would seem to hold two connections.
func hungUp(conn *net.TCPConn) bool {
	established := false
	err := must(conn.SyscallConn()).Control(func(fd uintptr) {
		info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO)
		established = err == nil && info.State == unix.BPF_TCP_ESTABLISHED
	})
	return err != nil || !established
}

// serve answers until stop is called or the test ends. Stopping cancels the
// context of every request.
func serve(t testing.TB, l net.Listener, handler http.HandlerFunc) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{
		Handler:     handler,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    log.New(io.Discard, "", 0), // Broken connections are the point here.
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(l) })
	stop = func() {
		_ = server.Close()
		cancel()
		serving.Wait()
	}
	t.Cleanup(stop)
	return stop
}
