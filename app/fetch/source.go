package fetch

import (
	"maps"
	"net/http"

	"aptriever/app/records"
	"aptriever/domain/digest"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/route"
	"aptriever/ports"
)

// A Source is a mirror set, and the terms on which files come from it.
type Source struct {
	Set *pool.Set
	// ID names it from one run to the next.
	ID string
	// Space is where in the store its files go.
	Space string
	// Logins are the Authorization headers of the mirrors that need one.
	Logins map[*pool.Mirror]string
	// Discreet is set if a client chose it, so that its paths may hold secrets.
	Discreet bool
}

// Paths say where a file lies under each mirror.
type Paths struct {
	Path route.Path
	// Others has the mirrors that call it otherwise. Their paths are escaped, perhaps with a query.
	Others map[*pool.Mirror]string
}

func (p Paths) at(m *pool.Mirror) string {
	if other, ok := p.Others[m]; ok {
		return other
	}
	return string(p.Path)
}

// KeyOf says where the store keeps a file of s. An Alpine package's digest leaves out its
// signature, so the copy from an origin that a client chose is kept apart from everybody else's.
func (s *Source) KeyOf(d digest.Digest) ports.Key {
	if s.Discreet && s.Space == "" && d.Algorithm() == digest.APK {
		return ports.Key{Space: records.Name(s.ID), Digest: d}
	}
	return ports.Key{Space: s.Space, Digest: d}
}

// header gives a request's headers, with the mirror's login.
func (s *Source) header(m *pool.Mirror, extra http.Header) http.Header {
	login := s.Logins[m]
	if login == "" {
		return extra
	}
	header := http.Header{"Authorization": {login}}
	maps.Copy(header, extra)
	return header
}

// Label says in an event which file of s it is about.
func (s *Source) Label(row *event.Common, p route.Path) {
	if s.Discreet {
		p = p.Shown()
	}
	row.Archive, row.Path = s.Set.Name, string(p)
}
