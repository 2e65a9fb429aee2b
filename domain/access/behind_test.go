package access_test

import (
	"net/netip"
	"testing"

	"aptriever/domain/access"
)

func TestOnlyTrustedProxiesSayWhoTheClientIs(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}
	for _, c := range []struct{ peer, header, want string }{
		{"10.0.0.1", "192.0.2.7", "192.0.2.7"},
		{"10.0.0.1", "127.0.0.1, 192.0.2.7", "192.0.2.7"},
		{"10.0.0.1", "127.0.0.1, 192.0.2.7:4711, 10.0.0.2", "192.0.2.7"},
		{"10.0.0.1", "[2001:db8::1]:80", "2001:db8::1"},
		{"10.0.0.1", "192.0.2.7, unknown", "10.0.0.1"},
		{"10.0.0.1", "", "10.0.0.1"},
		{"10.0.1.1", "192.0.2.7", "10.0.1.1"},
	} {
		if got := access.ClientBehind(netip.MustParseAddr(c.peer), []string{c.header}, trusted); got.String() != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.peer, c.header, got, c.want)
		}
	}
}
