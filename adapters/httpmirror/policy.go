package httpmirror

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"aptriever/domain/address"
	"aptriever/ports"
)

var errOwnListener = errors.New("aptriever itself listens there")

// checkReach passes the zero address, which stands for a name that the parent proxy resolves.
func checkReach(reach address.Reach, addr netip.Addr) error {
	if addr.IsValid() && !reach.Allows(addr) {
		return fmt.Errorf("%s: %w", addr, ports.ErrForbidden)
	}
	return nil
}

// checkName applies the policy to a host that the parent proxy resolves.
func (d *dialer) checkName(to origin, reach address.Reach) error {
	if !reach.AllowsHost(to.host) && d.proxyFor(to) != nil {
		return fmt.Errorf("%s: %w", to.host, ports.ErrForbidden)
	}
	return nil
}

func (d *dialer) check(to netip.AddrPort, reach address.Reach) error {
	if d.isOwn(to) {
		return fmt.Errorf("%s: %w: %w", to, ports.ErrForbidden, errOwnListener)
	}
	return checkReach(reach, to.Addr())
}

// permitted gives the addresses that may be dialled, or why there is none.
func (d *dialer) permitted(addrs []netip.Addr, port uint16, reach address.Reach) ([]netip.Addr, error) {
	var refusal error
	addrs = slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool {
		err := d.check(netip.AddrPortFrom(addr, port), reach)
		refusal = cmp.Or(refusal, err)
		return err != nil
	})
	if len(addrs) == 0 {
		return nil, refusal
	}
	return addrs, nil
}

func (d *dialer) isOwn(to netip.AddrPort) bool {
	if d.options.Listeners == nil {
		return false
	}
	addr := to.Addr().Unmap().WithZone("")
	return slices.ContainsFunc(d.options.Listeners(), func(listener netip.AddrPort) bool {
		bound := listener.Addr().Unmap().WithZone("")
		return listener.Port() == to.Port() && (bound == addr || bound.IsUnspecified() && d.isLocal(addr))
	})
}

func (d *dialer) isLocal(addr netip.Addr) bool {
	return addr.IsLoopback() || addr.IsUnspecified() || slices.Contains(d.network.Site().Own, addr)
}
