package rig

import (
	"net/netip"
	"testing"

	"golang.org/x/sys/unix"
)

// reservePort finds a port for a program that cannot pick its own. A socket that is bound and
// does not listen keeps the kernel from handing the port out again, and lets the program have it.
func reservePort(t testing.TB) netip.AddrPort {
	loopback := [4]byte{127, 0, 0, 1}
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	t.Cleanup(func() { check(unix.Close(fd)) })
	check(unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1))
	check(unix.Bind(fd, &unix.SockaddrInet4{Addr: loopback}))
	return netip.AddrPortFrom(netip.AddrFrom4(loopback), uint16(must(unix.Getsockname(fd)).(*unix.SockaddrInet4).Port))
}
