package sysnet

import (
	"errors"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/ports"
)

func TestThisMachineHasLoopback(t *testing.T) {
	var network ports.Network = New()
	if site := network.Site(); !slices.ContainsFunc(site.Own, netip.Addr.IsLoopback) {
		t.Errorf("got %+v", site)
	}
}

func TestSiteIsKeptForAWhileAndThroughErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reads := 0
		n := &Network{read: func() ([]link, error) {
			if reads++; reads > 1 {
				return nil, errors.New("no answer")
			}
			return []link{{addrs: []linkAddr{{Prefix: netip.MustParsePrefix("192.0.2.7/24")}}}}, nil
		}}
		n.Site()
		n.Site()
		time.Sleep(maxAge + time.Second)
		if site := n.Site(); reads != 2 || len(site.Own) != 1 {
			t.Errorf("got %+v after %d reads", site, reads)
		}
	})
}
