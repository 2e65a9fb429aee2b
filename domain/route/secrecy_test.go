package route_test

import (
	"net/netip"
	"strings"
	"testing"

	"aptriever/domain/address"
	"aptriever/domain/route"
)

func TestARefusalQuotesNoPassword(t *testing.T) {
	for _, text := range []string{"/https://user:secret@a.example/x", "/https://user:secret%40a.example/x", "/https://user:secret/1@a.example/x"} {
		if _, err := route.Parse(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestAParentProxyIsGivenNoAddressInDisguise(t *testing.T) {
	for _, host := range []string{"127.1", "0x7f.0.0.1", "10.0.0.1.", "010.0.0.1", "10.0.0.0x1"} {
		if public, allowed := (route.Origin{Scheme: "http", Host: host}).Judge([]netip.Addr{{}}, address.Reach{}); public || allowed {
			t.Errorf("%s: public is %t, and allowed %t", host, public, allowed)
		}
	}
}
