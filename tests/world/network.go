package world

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The interfaces' queues are long so that only the wire drops packets. TCP's saved
// metrics are off so that no contender inherits what an earlier one learned.
const (
	siteSetup = `ip link set lo up
		ip link set site txqueuelen 20000 up
		ip addr add 192.0.2.2/28 dev site
		ip route add default dev site
		echo 1 >/proc/sys/net/ipv4/tcp_no_metrics_save`

	// Every address but the site's is the far side's own, so one socket serves all hosts.
	farSetup = `ip link set lo up
		ip link set world txqueuelen 20000 up
		ip route add local 0.0.0.0/0 dev lo table main
		ip route add 192.0.2.0/28 dev world
		ip route add local ::/0 dev lo table main
		ip route add 2001:db8::/46 dev world
		echo 1 >/proc/sys/net/ipv4/tcp_no_metrics_save`
)

// egressOf gives the site's address at a provider, counting from 0.
func egressOf(provider int) string { return fmt.Sprintf("2001:db8:%d::2/64", provider+1) }

// providerOf gives the provider whose link carries an address of the site.
func providerOf(addr netip.Addr) int {
	if addr.Is4() {
		return 0
	}
	return int(addr.As16()[5]) - 1
}

func setProviders(ctx context.Context, providers int) error {
	var script strings.Builder
	script.WriteString("ip -6 addr flush dev site scope global; ip -6 route flush default\n")
	for i := range providers {
		script.WriteString("ip addr add " + egressOf(i) + " dev site nodad; ip -6 route replace default dev site\n")
	}
	return shell(ctx, script.String())
}

// A farSide is this process's hold on the namespace at the other end of the wire.
type farSide struct {
	tun         *os.File
	http, https net.Listener
	dns         net.PacketConn
}

// connect lays the wire and starts the servers.
func (w *World) connect(ctx context.Context, p *plan, id identity) error {
	offload := canOffload(p.Link)
	site, err := openTun("site", offload)
	if err != nil {
		return err
	}
	if err := shell(ctx, siteSetup); err != nil {
		return err
	}
	loopback, err := listen(ctx, ":80") // for baits that lead back to the site itself
	if err != nil {
		return err
	}
	var far farSide
	if err := inNewNamespace(func() error { return far.open(ctx, p, offload) }); err != nil {
		return err
	}
	w.wire = startWire(p, far.tun, site)
	w.serve(loopback, far.http, id.secure(far.https))
	go w.serveDNS(far.dns)
	return nil
}

// inNewNamespace runs f on a thread that is then thrown away. What f opens stays in that thread's namespace.
func inNewNamespace(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			done <- fmt.Errorf("create a network namespace: %w", err)
			return
		}
		done <- f()
	}()
	return <-done
}

func (f *farSide) open(ctx context.Context, p *plan, offload bool) (err error) {
	if f.tun, err = openTun("world", offload); err != nil {
		return err
	}
	if err := shell(ctx, farSetup); err != nil {
		return err
	}
	if f.http, err = listen(ctx, ":80"); err != nil {
		return err
	}
	if f.https, err = listen(ctx, ":443"); err != nil {
		return err
	}
	f.dns, err = net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(p.resolverAddr(), 53)))
	return err
}

// listen sends no keep-alive probes, which an idle site would have to answer.
func listen(ctx context.Context, addr string) (net.Listener, error) {
	config := net.ListenConfig{Control: useCubic, KeepAlive: -1}
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp", addr)
}

// useCubic keeps the machine's choice of congestion control out of the results.
func useCubic(_, _ string, conn syscall.RawConn) error {
	var set error
	err := conn.Control(func(fd uintptr) {
		set = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "cubic")
	})
	return errors.Join(err, set)
}

func shell(ctx context.Context, script string) error {
	if out, err := exec.CommandContext(ctx, "sh", "-exc", script).CombinedOutput(); err != nil {
		return fmt.Errorf("%w:\n%s", err, out)
	}
	return nil
}
