package world_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

// The daemon's machine has three neighbours, each a namespace. All beyond the router is in its one.
const lanSetup = `mount -t tmpfs tmpfs /run
	ip link set lo up
	join() {
		ip netns add $1
		ip link add $1 up type veth peer name eth0 netns $1
		ip -n $1 link set lo up
		ip -n $1 link set eth0 up
		ip -n $1 addr add $2.2/24 dev eth0
		ip -n $1 route add default via $2.1
	}
	join desktop 192.168.7
	ip addr add 192.168.7.1/24 dev desktop

	join container 172.17.0
	ip link add docker0 up type bridge
	ip link set container master docker0
	ip addr add 172.17.0.1/24 dev docker0

	join router 192.0.2
	ip addr add 192.0.2.1/24 dev router
	ip route add default via 192.0.2.2
	for address in 198.51.100.1 198.51.100.2 10.9.0.5 169.254.7.7; do ip -n router addr add $address dev lo; done

	printf '%s\n' '198.51.100.1 vendor.example' '198.51.100.2 metadata.ftp-master.debian.org' \
		'10.9.0.5 intranet.example' '192.168.7.2 desktop.example' '169.254.7.7 link-local.example' \
		'127.0.0.1 localhost' >/run/hosts
	echo nameserver 127.0.0.1 >/run/resolv.conf
	mount --bind /run/hosts /etc/hosts
	mount --bind /run/resolv.conf /etc/resolv.conf`

// A place is a network namespace.
type place string

const (
	server    place = "server" // the daemon's own machine
	desktop   place = "desktop"
	container place = "container"
	router    place = "router"
)

const (
	public    = "vendor.example"
	changelog = "metadata.ftp-master.debian.org"
	private   = "intranet.example"
	neighbour = "desktop.example"
	linkLocal = "link-local.example"
	loopback  = "localhost"
)

var placeOf = map[string]place{public: router, changelog: router, private: router, linkLocal: router, neighbour: desktop, loopback: server}

var tool = rig.Package{Name: "tool", Size: 20_000}

// A lan is a daemon with clients on other machines, and one repository that every host serves.
type lan struct {
	t       *testing.T
	repo    *rig.Repo
	mirrors map[string]*rig.Mirror // by host
}

// newLAN is for a test that is isolated. settings are lines of the daemon's configuration.
func newLAN(t *testing.T, settings ...string) *lan {
	t.Helper()
	if out, err := exec.Command("sh", "-exc", lanSetup).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	l := &lan{t: t, repo: rig.NewRepo(t, rig.Layout{}, tool), mirrors: map[string]*rig.Mirror{}}
	for host := range placeOf {
		l.mirrors[host] = rig.NewMirror(t, l.repo)
		l.publish(host)
	}
	l.startDaemon(settings)
	return l
}

// publish puts a mirror, which listens on loopback, at its host's address too.
func (l *lan) publish(host string) {
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: l.mirrors[host].Host()})
	relay.Transport = &http.Transport{}
	address, err := net.ResolveTCPAddr("tcp4", host+":80")
	must(l.t, err)
	l.at(placeOf[host], func() {
		listener, err := net.ListenTCP("tcp4", address)
		must(l.t, err)
		go http.Serve(listener, relay) //nolint:errcheck // It ends with the namespace.
	})
}

func (l *lan) startDaemon(settings []string) {
	dir := l.t.TempDir()
	config := filepath.Join(dir, "aptriever.toml")
	text := "listen = ':3143'\n" + strings.Join(settings, "\n")
	must(l.t, os.WriteFile(config, []byte(text), 0o600))
	cmd := exec.Command(os.Getenv(binaryVariable), "serve", "--config", config)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + dir}, os.Stdout, os.Stdout
	must(l.t, cmd.Start())
	l.t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGINT), cmd.Wait()); err != nil {
			l.t.Errorf("the daemon: %v", err)
		}
	})
	rig.Eventually(l.t, "the daemon listens", func() bool {
		conn, err := net.Dial("tcp", daemonAddress)
		return err == nil && conn.Close() == nil
	})
}

// at moves this thread for a while. The sockets and processes that f makes stay in that place.
func (l *lan) at(p place, f func()) {
	l.t.Helper()
	if p != server {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		home, err := os.Open("/proc/thread-self/ns/net")
		must(l.t, err)
		defer home.Close()
		there, err := os.Open("/run/netns/" + string(p))
		must(l.t, err)
		defer there.Close()
		must(l.t, unix.Setns(int(there.Fd()), unix.CLONE_NEWNET))
		defer func() { must(l.t, unix.Setns(int(home.Fd()), unix.CLONE_NEWNET)) }()
	}
	f()
}

// proxy is the daemon as a place reaches it.
func (p place) proxy() string {
	return "http://" + map[place]string{server: "127.0.0.1", desktop: "192.168.7.1", container: "172.17.0.1", router: "192.0.2.1"}[p] + ":3143"
}

// An answer is what curl got.
type answer struct {
	t      *testing.T
	asked  string
	status int
	body   string
}

// get asks for a URL through the daemon, with more options for curl.
func (l *lan) get(from place, url string, options ...string) answer {
	l.t.Helper()
	var got rig.Result
	l.at(from, func() {
		got = rig.Run(l.t, "curl", append([]string{"--silent", "--write-out", "%{http_code}", "--proxy", from.proxy(), url}, options...)...)
	})
	end := max(0, len(got.Output)-3)
	status, err := strconv.Atoi(got.Output[end:])
	must(l.t, err)
	return answer{l.t, fmt.Sprintf("%s from the %s %v", url, from, options), status, got.Output[:end]}
}

// tunnel gives the answer to a CONNECT to port 80.
func (l *lan) tunnel(from place, host string) answer {
	l.t.Helper()
	return l.get(from, releaseAt(host), "--proxytunnel", "--write-out", "%{http_connect}")
}

func (a answer) expect(status int, says string) {
	a.t.Helper()
	if a.status != status || !strings.Contains(a.body, says) {
		a.t.Errorf("%s: got %d %.300q, want %d and %.100q in the body", a.asked, a.status, a.body, status, says)
	}
}

func rootAt(host string) string { return "http://" + host + rig.Root }

func releaseAt(host string) string { return rootAt(host) + "/dists/stable/InRelease" }

func (l *lan) expectUnasked(hosts ...string) {
	l.t.Helper()
	for _, host := range hosts {
		if requests := l.mirrors[host].Requests(""); len(requests) > 0 {
			l.t.Errorf("%s was asked: %v", host, requests)
		}
	}
}

func (l *lan) toolAt(host string) string { return rootAt(host) + "/" + l.repo.Path(tool) }

// sync has a new machine update and download with real apt.
func (l *lan) sync(from place, sources string) {
	l.t.Helper()
	apt := rig.NewApt(l.t, sources).Proxy(from.proxy())
	l.at(from, func() { apt.Sync(l.repo.Current()) })
}
