package main

import (
	"os"
	"time"
)

const (
	headerBytes  = 52   // IPv4 and TCP with timestamps
	segmentBytes = 1448 // payload of a full packet
)

// A packet is on its way through the wire.
type packet struct {
	due    time.Time
	serial int      // keeps the order of packets that are due together
	data   []byte   // with its virtio header
	to     *os.File // nil: it has yet to cross the access link
}

// size counts the headers that an offloaded packet stands for.
func (p *packet) size() float64 {
	n := len(p.data) - vnetHeader
	return float64(n + (n-headerBytes-1)/segmentBytes*headerBytes)
}

// mirrorOf gives the index of the mirror that sent a packet or is to get it, or -1.
func mirrorOf(data []byte, fromMirror bool) int {
	const ipv4Header, source, destination = 20, 12, 16
	if len(data) < vnetHeader+ipv4Header || data[vnetHeader]>>4 != 4 {
		return -1
	}
	addr := data[vnetHeader+destination:]
	if fromMirror {
		addr = data[vnetHeader+source:]
	}
	if addr[0] != mirrorOctet {
		return -1
	}
	return int(addr[3]) - 1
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
