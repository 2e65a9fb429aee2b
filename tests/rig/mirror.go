package rig

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"
)

// Root is where every mirror keeps its repository. It is the same for all, so
// a path alone never tells two repositories apart.
const Root = "/ubuntu"

// A Repository is a [Repo] or an [ApkRepo].
type Repository interface{ Current() *Generation }

// A Mirror serves a repository's newest generation, and records what it is asked.
type Mirror struct {
	journal
	repo     Repository
	scheme   string
	listener *listener
	stop     func()

	mu        sync.Mutex
	behaviour Behaviour
	frozen    *Generation
	outside   map[string]file
}

// NewMirror serves a repository over http.
func NewMirror(t testing.TB, repo Repository, behaviours ...Behaviour) *Mirror {
	m := newMirror(repo, "http", behaviours)
	m.stop = serve(t, m.listener, m.handle)
	return m
}

// NewTLSMirror serves a repository over https, with a certificate from the rig's CA.
func NewTLSMirror(t testing.TB, repo Repository, behaviours ...Behaviour) *Mirror {
	m := newMirror(repo, "https", behaviours)
	certificate := serverCertificate(m.listener.address().IP.String(), m.publicName())
	m.stop = serve(t, tls.NewListener(m.listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), m.handle)
	return m
}

func newMirror(repo Repository, scheme string, behaviours []Behaviour) *Mirror {
	return &Mirror{repo: repo, scheme: scheme, listener: listen(), behaviour: All(behaviours...), outside: map[string]file{}}
}

// Host returns the address and port.
func (m *Mirror) Host() string { return m.listener.address().String() }

// Port returns the port.
func (m *Mirror) Port() int { return m.listener.address().Port }

// Origin returns the URL of the server.
func (m *Mirror) Origin() string { return m.scheme + "://" + m.Host() }

// URL returns the URL of the repository.
func (m *Mirror) URL() string { return m.Origin() + Root }

// PublicURL returns the URL of the repository under a name that does not look
// private, and that only a [Proxy] can resolve.
func (m *Mirror) PublicURL() string { return m.scheme + "://" + m.publicName() + Root }

func (m *Mirror) publicName() string {
	return fmt.Sprintf("mirror-%d-%d.example", m.listener.address().IP.To4()[3], m.Port())
}

func (m *Mirror) answersTo(host string) bool {
	name, _, _ := net.SplitHostPort(host)
	return host == m.Host() || cmp.Or(name, host) == m.publicName()
}

// Behave replaces the mirror's behaviours. With none, it is honest.
func (m *Mirror) Behave(behaviours ...Behaviour) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.behaviour = All(behaviours...)
}

// Freeze makes the mirror serve one generation, whatever is published. With
// nil it catches up.
func (m *Mirror) Freeze(g *Generation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.frozen = g
}

// Put serves a file that is no part of the repository, at a path from the server's root.
func (m *Mirror) Put(path string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	modified := cmp.Or(m.outside[path].modified, m.repo.Current().date).Add(time.Hour)
	m.outside[path] = newFile(data, modified)
}

// Stop takes the mirror off the network.
func (m *Mirror) Stop() { m.stop() }

// PeakConnections returns the most connections that were open at once.
func (m *Mirror) PeakConnections() int {
	m.listener.mu.Lock()
	defer m.listener.mu.Unlock()
	return m.listener.peak
}

func (m *Mirror) handle(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	behaviour := m.behaviour
	m.mu.Unlock()
	behaviour(m.record(w, r), r, m.serveFile)
}

func (m *Mirror) serveFile(w http.ResponseWriter, r *http.Request) {
	f, ok := m.find(path.Clean(r.URL.Path))
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", f.etag)
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", f.modified, bytes.NewReader(f.data))
}

func (m *Mirror) find(path string) (file, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f, ok := m.outside[path]; ok {
		return f, true
	}
	f, ok := cmp.Or(m.frozen, m.repo.Current()).files[strings.TrimPrefix(path, Root+"/")]
	return f, ok
}
