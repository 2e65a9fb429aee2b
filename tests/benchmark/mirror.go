package main

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/tests/benchmark/scenario"
)

// A mirror serves the corpus over HTTP, with its scenario's fault.
type mirror struct {
	scenario.Mirror
	corpus *corpus

	mu                   sync.Mutex
	requests, open, peak int // peak: most requests answered at once, so most busy connections
}

func (m *mirror) listen(ctx context.Context, addr string) error {
	config := net.ListenConfig{Control: useCubic}
	config.SetMultipathTCP(false)
	listener, err := config.Listen(ctx, "tcp4", addr)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: m, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { log.Printf("mirror %s stopped: %v", addr, server.Serve(listener)) }()
	return nil
}

// useCubic keeps the machine's choice of congestion control out of the results.
func useCubic(_, _ string, conn syscall.RawConn) error {
	var set error
	err := conn.Control(func(fd uintptr) {
		set = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "cubic")
	})
	return errors.Join(err, set)
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	nth := m.begin()
	defer m.end()
	time.Sleep(scenario.Milliseconds(m.Think))
	w.Header().Set("Content-Type", "application/octet-stream")
	name := path.Clean(r.URL.Path)
	if !intercept(m.Fault, w, r, name, nth) {
		m.serveFile(w, r, name)
	}
}

func (m *mirror) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	inArchive, ok := strings.CutPrefix(name, "/debian/")
	if !ok {
		http.NotFound(w, r)
		return
	}
	f, err := os.Open(m.corpus.file(inArchive))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	http.ServeContent(faultyWriter(m.Fault, w, r, name), r, "", info.ModTime(), faultyBody(m.Fault, f, info))
}

// begin counts a request and gives its number.
func (m *mirror) begin() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	m.open++
	m.peak = max(m.peak, m.open)
	return m.requests
}

func (m *mirror) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open--
}

// takeCounts gives the counts since the last call.
func (m *mirror) takeCounts() (requests, peak int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	requests, peak = m.requests, m.peak
	m.requests, m.peak = 0, 0
	return requests, peak
}
