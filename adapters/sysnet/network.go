// Package sysnet reads this machine's place in the network from the system.
package sysnet

import (
	"sync"
	"time"

	"aptriever/domain/address"
)

// maxAge is soon enough for a laptop that moves, and spares every connection a talk with the kernel.
const maxAge = 5 * time.Second

// A Network is a ports.Network.
type Network struct {
	read func() ([]link, error)

	mu     sync.Mutex
	site   address.Site
	readAt time.Time
}

// New gives this machine's network. It reads only when asked.
func New() *Network { return &Network{read: readLinks} }

// Site describes the machine, or gives the last description if the system does not answer.
// Its slices are shared, and must not be changed.
func (n *Network) Site() address.Site {
	n.mu.Lock()
	defer n.mu.Unlock()
	if time.Since(n.readAt) > maxAge {
		if links, err := n.read(); err == nil {
			n.site = siteOf(links)
		}
		n.readAt = time.Now()
	}
	return n.site
}
