package main

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// greet says how to point apt at the daemon.
func (d *daemon) greet(out io.Writer) {
	var text strings.Builder
	for _, addr := range d.Addrs() {
		fmt.Fprintf(&text, "aptriever %s is listening on %s://%s\n", currentVersion(), d.scheme(), addr)
	}
	base := d.scheme() + "://" + reachable(d.Addrs()[0])
	fmt.Fprintf(&text, `
Point apt at it, with its sources unchanged:
  echo 'Acquire::http::Proxy "%[1]s";' | sudo tee /etc/apt/apt.conf.d/50aptriever
or use it as a mirror: %[1]s/%[2]s
Status page: %[1]s/
`, base, strings.Join(d.Archives.Names(), ", /"))
	_, _ = io.WriteString(out, text.String()) // nobody may be reading
}

func (d *daemon) scheme() string {
	if d.Config.TLSCert != "" {
		return "https"
	}
	return "http"
}

// reachable gives a listener's address as a client can name it.
func reachable(listener netip.AddrPort) string {
	host, err := os.Hostname()
	if !listener.Addr().IsUnspecified() || err != nil {
		return listener.String()
	}
	return net.JoinHostPort(host, strconv.Itoa(int(listener.Port())))
}
