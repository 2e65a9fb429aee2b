package world

import (
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	mtu        = 1500
	ipv4Header = 20
	ipv6Header = 40
	tcpHeader  = 32 // with timestamps
)

// Places and flags in a TCP header.
const (
	ackAt, offsetAt, flagsAt = 8, 12, 13
	syn, rst, ack            = 0x02, 0x04, 0x10
)

// A packet is on its way through the wire.
type packet struct {
	due    time.Time
	serial int      // keeps the order of packets that are due together
	data   []byte   // with its virtio header
	to     *os.File // nil: it has yet to cross the access link
}

// ip gives the packet as it is on the wire. The kernel writes no short ones, and sets no IP options.
func (p *packet) ip() []byte { return p.data[vnetHeader:] }

func (p *packet) isIPv6() bool { return p.ip()[0]>>4 == 6 }

func (p *packet) addrs() (source, destination netip.Addr) {
	ip := p.ip()
	if p.isIPv6() {
		return netip.AddrFrom16([16]byte(ip[8:])), netip.AddrFrom16([16]byte(ip[24:]))
	}
	return netip.AddrFrom4([4]byte(ip[12:])), netip.AddrFrom4([4]byte(ip[16:]))
}

// transport gives the protocol above IP, and its part of the packet.
func (p *packet) transport() (protocol byte, segment []byte) {
	ip := p.ip()
	if p.isIPv6() {
		return ip[6], ip[ipv6Header:]
	}
	return ip[9], ip[ipv4Header:]
}

// size counts the headers that an offloaded packet stands for.
func (p *packet) size() float64 {
	_, segment := p.transport()
	n := len(p.ip())
	headers := n - len(segment) + tcpHeader
	return float64(n + (n-headers-1)/(mtu-headers)*headers)
}

// asks reports whether a packet is a lookup, a new connection or data, and not just TCP's upkeep.
func (p *packet) asks() bool {
	protocol, segment := p.transport()
	if protocol != unix.IPPROTO_TCP {
		return protocol == unix.IPPROTO_UDP
	}
	return segment[flagsAt]&syn != 0 || len(segment) > int(segment[offsetAt]>>4)*4
}

// flight is a heap of packets, the soonest due first.
type flight []*packet

func (f flight) Len() int      { return len(f) }
func (f flight) Swap(i, j int) { f[i], f[j] = f[j], f[i] }

func (f flight) Less(i, j int) bool {
	if f[i].due.Equal(f[j].due) {
		return f[i].serial < f[j].serial
	}
	return f[i].due.Before(f[j].due)
}

func (f *flight) Push(p any) { *f = append(*f, p.(*packet)) }

func (f *flight) Pop() any {
	p := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return p
}
