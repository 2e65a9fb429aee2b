// Package sysdns looks up host names as the system is set up to.
package sysdns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"aptriever/ports"
)

// maxAliases ends a chain that loops. Content delivery networks use three or four.
const maxAliases = 16

// A Resolver is a ports.Resolver.
type Resolver struct{ system net.Resolver }

// New gives the system's resolver.
func New() *Resolver { return &Resolver{} }

// Lookup gives a host's addresses, in the order that the system prefers.
func (r *Resolver) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal.Unmap()}, nil
	}
	found, err := r.system.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, translate(host, err)
	}
	var addrs []netip.Addr
	for _, a := range found {
		if !slices.Contains(addrs, a.Unmap()) {
			addrs = append(addrs, a.Unmap())
		}
	}
	return addrs, nil
}

// Canonical follows a host's aliases. It asks until the answer stays the same, as LookupCNAME may take only one step.
func (r *Resolver) Canonical(ctx context.Context, host string) (string, error) {
	name := strings.ToLower(host)
	if _, err := netip.ParseAddr(name); err == nil {
		return name, nil
	}
	for range maxAliases {
		next, err := r.system.LookupCNAME(ctx, name)
		if err != nil {
			return "", translate(host, err)
		}
		if bare(next) == bare(name) {
			return bare(name), nil
		}
		name = next
	}
	return "", fmt.Errorf("lookup %s: too many aliases", host)
}

func bare(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

func translate(host string, err error) error {
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return fmt.Errorf("lookup %s: %w", host, ports.ErrNoSuchHost)
	}
	return err
}
