package httpmirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"

	"aptriever/domain/address"
)

// proxyFor gives nil for going direct. It does not wait for DNS.
func (d *dialer) proxyFor(to origin) *url.URL {
	proxy, err := d.matchProxy(&url.URL{Scheme: to.scheme(), Host: to.hostPort()})
	if err != nil || proxy == nil || d.isOwnProxy(originOf(proxy)) {
		return nil
	}
	return proxy
}

func (d *dialer) isOwnProxy(proxy origin) bool {
	addr, _ := netip.ParseAddr(proxy.host)
	if proxy.host == "localhost" {
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	_, known := d.ownProxies.Load(proxy)
	return known || d.isOwn(netip.AddrPortFrom(addr, proxy.port))
}

func (d *dialer) openByProxy(ctx context.Context, proxy *url.URL, to origin, reach address.Reach) (*socket, error) {
	literal, _ := netip.ParseAddr(to.host)
	if err := d.check(netip.AddrPortFrom(literal, to.port), reach); err != nil {
		return nil, err
	}
	s, err := d.openProxy(ctx, originOf(proxy))
	if err == nil && to.secure {
		err = d.connect(ctx, s, proxy, to)
	}
	if err != nil {
		return nil, fmt.Errorf("parent proxy: %w", err)
	}
	s.addr, s.proxy = literal, proxy
	return s, nil
}

func (d *dialer) openProxy(ctx context.Context, proxy origin) (*socket, error) {
	if proxy.port == 0 {
		return nil, errBadOrigin
	}
	s, err := d.openDirect(ctx, route{origin: proxy}, address.Operator)
	if errors.Is(err, errOwnListener) {
		d.ownProxies.Store(proxy, true)
	}
	if err != nil || !proxy.secure {
		return s, err
	}
	return d.secure(ctx, s, proxy.host)
}

// connect turns a socket to the proxy into one to the origin, or closes it.
func (d *dialer) connect(ctx context.Context, s *socket, proxy *url.URL, to origin) error {
	header := proxyHeader(proxy)
	header.Set("User-Agent", d.options.UserAgent)
	stop := context.AfterFunc(ctx, s.close)
	err := askConnect(s, to.hostPort(), header)
	if !stop() {
		return ctx.Err()
	}
	if err != nil {
		s.close()
	}
	return err
}

func askConnect(s *socket, hostPort string, header http.Header) error {
	request := bytes.NewBufferString("CONNECT " + hostPort + " HTTP/1.1\r\nHost: " + hostPort + "\r\n")
	_ = header.Write(request)
	request.WriteString("\r\n")
	if _, err := request.WriteTo(s); err != nil {
		return classify(err)
	}
	head, err := newReader(byteByByte{s}).readHead(http.MethodConnect)
	if err == nil && head.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("CONNECT %s was answered with %d", hostPort, head.StatusCode)
	}
	return err
}

// byteByByte keeps a buffer from swallowing the first bytes of a tunnel.
type byteByByte struct{ source io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.source.Read(p[:min(1, len(p))]) }

func proxyHeader(proxy *url.URL) http.Header {
	if proxy.User == nil {
		return http.Header{}
	}
	return http.Header{"Proxy-Authorization": {basicAuth(proxy.User)}}
}
