// Package access decides what a client may ask for, so that aptriever is no open proxy.
package access

import (
	"fmt"
	"net/netip"
	"slices"

	"aptriever/domain/address"
	"aptriever/domain/config"
)

// Rights are what one client may do.
type Rights struct {
	// Refusal says why it is not served at all; "": it is.
	Refusal string
	// Reach is where the origins that it names may lie.
	Reach address.Reach
	// Anything is set if it may fetch from outside the roots that have proved themselves.
	Anything bool

	tunnels bool
	ports   []uint16
}

// stranger stands in for an IPv6 client with an IPv4 address inside, which anybody may put there.
var stranger = netip.MustParseAddr("2001:db8::")

// Of gives the rights of a client. A forwarded request is never local: it may be anybody's.
func Of(client netip.Addr, forwarded bool, site address.Site, c *config.Config) Rights {
	if address.Embeds(client) {
		client = stranger
	}
	named := address.In(client, c.AllowClients)
	r := Rights{
		Reach:    site.ReachOf(client, c.AllowOrigins),
		Anything: c.ProxyEverything || address.ClassOf(client) == address.Loopback && !forwarded,
		tunnels:  named || address.ClassOf(client) != address.Public || site.Hosts(client),
		ports:    c.ConnectPorts,
	}
	if forwarded {
		r.Reach = address.Reach{Also: c.AllowOrigins}
	}
	switch {
	case named:
	case len(c.AllowClients) > 0 || !site.Near(client):
		r.Refusal = fmt.Sprintf("the address %s is not served; the operator can add it to allow_clients", client)
	case c.Mode == config.Laptop && !site.Hosts(client):
		r.Refusal = fmt.Sprintf(`in laptop mode only this machine and its containers are served, not %s; `+
			`the operator can set mode = "lan", or allow_clients`, client)
	}
	return r
}

// TunnelRefusal says why the client may not tunnel to a port; "": it may.
func (r Rights) TunnelRefusal(port uint16) string {
	switch {
	case !slices.Contains(r.ports, port):
		return fmt.Sprintf("tunnels to port %d are refused; the operator can add it to connect_ports", port)
	case !r.tunnels:
		return "a client on a public address gets no tunnel, unless the operator names it in allow_clients"
	}
	return ""
}
