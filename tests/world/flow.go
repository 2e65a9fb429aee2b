package world

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// flows are the site's TCP connections, by the far address and the site's port.
type flows map[netip.AddrPort]flow

type flow struct {
	acknowledged uint32
	severed      bool
}

// follow takes a packet from the site, and gives how many more bytes it acknowledges.
func (all flows) follow(p *packet) (taken int, severed bool) {
	protocol, segment := p.transport()
	if protocol != unix.IPPROTO_TCP {
		return 0, false
	}
	_, to := p.addrs()
	key, number := netip.AddrPortFrom(to, binary.BigEndian.Uint16(segment)), binary.BigEndian.Uint32(segment[ackAt:])
	f, known := all[key]
	switch flags := segment[flagsAt]; {
	case flags&syn != 0:
		delete(all, key)
		return 0, false
	case flags&(ack|rst) != ack:
		return 0, f.severed
	case known:
		taken = int(int32(number - f.acknowledged))
	}
	all[key] = flow{number, f.severed}
	return taken, f.severed
}

// Sever ends the site's connections without a word to either end, as a modem does that
// loses its link and dials again. New connections work.
func (w *World) Sever() {
	w.wire.mu.Lock()
	defer w.wire.mu.Unlock()
	for key, f := range w.wire.flows {
		w.wire.flows[key] = flow{f.acknowledged, true}
	}
}
