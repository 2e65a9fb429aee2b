package access

import (
	"net/netip"
	"slices"
	"strings"

	"aptriever/domain/address"
)

// ClientBehind gives who a request is from: the last address in X-Forwarded-For that no trusted proxy has.
// What stands before that is the client's own claim.
func ClientBehind(peer netip.Addr, forwardedFor []string, trusted []netip.Prefix) netip.Addr {
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwardedFor, ","), ",")) {
		next, ok := parseHop(strings.TrimSpace(hop))
		if !ok || !address.In(peer, trusted) {
			break
		}
		peer = next.Unmap().WithZone("")
	}
	return peer
}

// parseHop allows the port that some balancers add.
func parseHop(text string) (netip.Addr, bool) {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr(), true
	}
	addr, err := netip.ParseAddr(text)
	return addr, err == nil
}
