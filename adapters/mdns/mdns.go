// Package mdns announces a daemon to its networks as an apt proxy, and finds one there.
package mdns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/libp2p/zeroconf/v2"
)

const (
	service = "_apt_proxy._tcp"
	domain  = "local."
	// ttl is that of the address records, in seconds. The library answers no question for those
	// alone, so the others must not outlive them in a client's cache.
	ttl = 120
)

// ErrNotFound means that no daemon answered in time.
var ErrNotFound = errors.New("no daemon announces itself on this network")

// Announce answers for a listener, on the networks that can reach it, until stop is called.
// A listener on loopback has none.
func Announce(listener netip.AddrPort) (stop func(), err error) {
	addr := listener.Addr().Unmap().WithZone("")
	if addr.IsLoopback() {
		return func() {}, nil
	}
	var addrs []string // none: each network is told this machine's address on it
	var links []net.Interface
	if !addr.IsUnspecified() {
		addrs = []string{addr.String()}
		if links, err = linksWith(addr); err != nil {
			return nil, err
		}
	}
	name := nameFor(listener.Port())
	server, err := zeroconf.RegisterProxy(name, service, domain, int(listener.Port()), name, addrs,
		[]string{"software=aptriever"}, links, zeroconf.TTL(ttl))
	if err != nil {
		return nil, fmt.Errorf("announcing by mDNS: %w", err)
	}
	return server.Shutdown, nil
}

// nameFor differs from the machine's own name, which avahi would give up if another claimed it.
func nameFor(port uint16) string {
	host, _ := os.Hostname() // The name is good without it.
	host, _, _ = strings.Cut(host, ".")
	return fmt.Sprintf("aptriever-%.40s-%d", host, port)
}

func linksWith(addr netip.Addr) ([]net.Interface, error) {
	links, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		addrs, _ := link.Addrs() // It may have just gone.
		if slices.ContainsFunc(addrs, func(a net.Addr) bool { return strings.HasPrefix(a.String(), addr.String()+"/") }) {
			return []net.Interface{link}, nil
		}
	}
	return nil, fmt.Errorf("announcing by mDNS: no interface has the address %s", addr)
}

// Find gives the first announced apt proxy that is wanted, and looks until ctx ends.
func Find(ctx context.Context, wanted func(netip.AddrPort) bool) (netip.AddrPort, error) {
	found, err := browse(ctx, wanted, zeroconf.IPv4AndIPv6)
	if err != nil && ctx.Err() == nil {
		// The library gives up if the machine has no IPv6.
		found, err = browse(ctx, wanted, zeroconf.IPv4)
	}
	return found, err
}

func browse(ctx context.Context, wanted func(netip.AddrPort) bool, family zeroconf.IPType) (found netip.AddrPort, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	entries, ended := make(chan *zeroconf.ServiceEntry), make(chan error)
	go func() { ended <- zeroconf.Browse(ctx, service, domain, entries, zeroconf.SelectIPTraffic(family)) }()
	// Browse ends only if its entries are taken to the last.
	for incoming := entries; ; {
		select {
		case entry, open := <-incoming:
			if !open {
				incoming = nil
			} else if !found.IsValid() {
				if found = pick(entry, wanted); found.IsValid() {
					cancel()
				}
			}
		case err := <-ended:
			return found, outcome(ctx, found, err)
		}
	}
}

func outcome(ctx context.Context, found netip.AddrPort, err error) error {
	switch {
	case found.IsValid():
		return nil
	case ctx.Err() != nil:
		return ErrNotFound
	}
	return fmt.Errorf("searching by mDNS: %w", err)
}

// pick passes over link-local addresses, which apt cannot take for a proxy.
func pick(entry *zeroconf.ServiceEntry, wanted func(netip.AddrPort) bool) netip.AddrPort {
	for _, ip := range slices.Concat(entry.AddrIPv4, entry.AddrIPv6) {
		addr, _ := netip.AddrFromSlice(ip)
		if candidate := netip.AddrPortFrom(addr.Unmap(), uint16(entry.Port)); ip.IsGlobalUnicast() && wanted(candidate) {
			return candidate
		}
	}
	return netip.AddrPort{}
}
