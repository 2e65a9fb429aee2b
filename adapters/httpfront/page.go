package httpfront

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
)

// A page is an http.ResponseWriter that keeps everything until its handler has returned.
type page struct {
	bytes.Buffer
	header http.Header
	status int
}

func (p *page) Header() http.Header    { return p.header }
func (p *page) WriteHeader(status int) { p.status = cmp.Or(p.status, status) }

func (c *conn) sendPage(t *turn) error {
	if err := c.out.flush(); err != nil {
		return err
	}
	p := &page{header: http.Header{}}
	if target, err := url.ParseRequestURI(t.Target); err != nil || c.server.pages == nil {
		http.NotFound(p, nil)
	} else {
		c.server.pages.ServeHTTP(p, c.pageRequest(t, target))
	}
	t.status = cmp.Or(p.status, http.StatusOK)
	c.out.beginHead(t, p.header)
	c.out.defaultField(p.header, "Content-Type", http.DetectContentType(p.Bytes()))
	c.endWithBody(t, p.Bytes())
	return nil
}

func (c *conn) pageRequest(t *turn, target *url.URL) *http.Request {
	r := &http.Request{
		Method: t.Method, URL: target, RequestURI: t.Target, Header: t.Header, Body: http.NoBody,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Host: cmp.Or(target.Host, t.field("Host")), RemoteAddr: c.socket.RemoteAddr().String(),
	}
	if t.isHead() {
		r.Method = http.MethodGet // the length is that of the body
	}
	return r.WithContext(c.server.serving)
}
