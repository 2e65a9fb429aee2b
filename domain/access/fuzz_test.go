package access_test

import (
	"net/netip"
	"testing"

	"aptriever/domain/access"
)

func FuzzAClientsClaimsNeverChangeWhoItIs(f *testing.F) {
	client, balancer := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("10.0.0.1")
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	f.Add("127.0.0.1, [::1]:80,10.0.0.2")
	f.Fuzz(func(t *testing.T, claim string) {
		direct := access.ClientBehind(client, []string{claim}, trusted)
		balanced := access.ClientBehind(balancer, []string{claim + ", " + client.String()}, trusted)
		if direct != client || balanced != client {
			t.Errorf("it is %s, and %s behind a balancer", direct, balanced)
		}
	})
}
