package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/tests/benchmark/scenario"
)

// The addresses are from the ranges set aside for documentation.
const (
	mirrorOctet = 198 // the first of every mirror's address; the last is its index plus one

	// The interfaces' queues are long so that only the wire drops packets. TCP's saved
	// metrics are off so that no contender inherits what an earlier one learned.
	worldSetup = `ip link set lo up
		ip link set world txqueuelen 20000 up
		ip route add 192.0.2.0/24 dev world
		echo 1 >/proc/sys/net/ipv4/tcp_no_metrics_save
		ip link set site netns `
	siteSetup = `ip link set lo up
		ip addr add 192.0.2.2/24 dev site
		ip link set site txqueuelen 20000 up
		ip route add 198.51.100.0/24 dev site`
)

func mirrorHost(i int) string { return fmt.Sprintf("m%d.lab.test", i+1) }
func mirrorAddr(i int) string { return fmt.Sprintf("%d.51.100.%d", mirrorOctet, i+1) }
func mirrorURL(i int) string  { return "http://" + mirrorHost(i) + "/debian" }

func mirrorURLs(s *scenario.Scenario) []string {
	urls := make([]string, len(s.Mirrors))
	for i := range urls {
		urls[i] = mirrorURL(i)
	}
	return urls
}

// A network is two namespaces with no way out: this process and its mirrors in one,
// the site in the other, and the wire between them. It lasts as long as the process.
type network struct {
	wire    *wire
	mirrors []*mirror
	sitePID string
}

func newNetwork(ctx context.Context, s *scenario.Scenario, c *corpus, dir string) (*network, error) {
	w, err := startWire(s)
	if err != nil {
		return nil, err
	}
	n := &network{wire: w}
	if err := n.createSite(ctx); err != nil {
		return nil, err
	}
	for i, m := range s.Mirrors {
		if err := n.addMirror(ctx, mirrorAddr(i), &mirror{Mirror: m, corpus: c}); err != nil {
			return nil, fmt.Errorf("%s: %w", mirrorHost(i), err)
		}
	}
	return n, publishNames(dir, len(s.Mirrors))
}

func (n *network) createSite(ctx context.Context) error {
	holder := exec.CommandContext(ctx, "sleep", "infinity") // a namespace needs a process to hold it
	holder.SysProcAttr = &unix.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if err := holder.Start(); err != nil {
		return fmt.Errorf("create the site's namespace: %w", err)
	}
	n.sitePID = strconv.Itoa(holder.Process.Pid)
	if _, err := output(exec.CommandContext(ctx, "sh", "-ec", worldSetup+n.sitePID)); err != nil {
		return err
	}
	_, err := output(n.command(ctx, "sh", "-ec", siteSetup))
	return err
}

func (n *network) addMirror(ctx context.Context, addr string, m *mirror) error {
	if _, err := output(exec.CommandContext(ctx, "ip", "addr", "add", addr+"/32", "dev", "lo")); err != nil {
		return err
	}
	n.mirrors = append(n.mirrors, m)
	return m.listen(ctx, addr+":80")
}

// publishNames makes the mirrors' names resolve, and any other fail at once.
func publishNames(dir string, mirrors int) error {
	self, err := os.Hostname()
	if err != nil {
		return err
	}
	hosts := "127.0.0.1 localhost " + self + "\n"
	for i := range mirrors {
		hosts += mirrorAddr(i) + " " + mirrorHost(i) + "\n"
	}
	for name, text := range map[string]string{"hosts": hosts, "resolv.conf": "nameserver 127.0.0.1\n"} {
		path := filepath.Join(dir, name)
		if err := writeFile(path, text); err != nil {
			return err
		}
		if err := unix.Mount(path, "/etc/"+name, "", unix.MS_BIND, ""); err != nil {
			return fmt.Errorf("mount over /etc/%s: %w", name, err)
		}
	}
	return nil
}

// command makes a command that runs at the site. Cancelling kills its children too,
// or apt's download methods would go on using the wire in the next run.
func (n *network) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "nsenter", append([]string{"--net", "--target", n.sitePID}, args...)...)
	cmd.SysProcAttr = &unix.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// reset forgets the last run.
func (n *network) reset() {
	n.wire.reset()
	n.takeCounts()
}

// takeCounts gives the requests that the mirrors saw, and the most at once on any one, since the last call.
func (n *network) takeCounts() (requests, peak int) {
	for _, m := range n.mirrors {
		r, p := m.takeCounts()
		requests, peak = requests+r, max(peak, p)
	}
	return requests, peak
}
