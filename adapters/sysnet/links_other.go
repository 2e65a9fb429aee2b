//go:build !linux

package sysnet

import "net"

// readLinks knows only addresses here, so no client counts as a container and no dial is bound.
func readLinks() ([]link, error) {
	addrs, err := net.InterfaceAddrs()
	all := link{up: true}
	for _, a := range addrs {
		if n, ok := a.(*net.IPNet); ok {
			all.addrs = append(all.addrs, linkAddr{Prefix: prefixOf(n)})
		}
	}
	return []link{all}, err
}
