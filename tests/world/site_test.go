package world_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

const (
	binaryVariable = "WORLD_TEST_BINARY"
	daemonAddress  = "127.0.0.1:3143"

	// mostlyFaulty is the share of mirrors at which a small world has every kind of bait.
	mostlyFaulty = 0.6
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so one per core would leave the cores idle.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	defer rig.RemoveBinary()
	m.Run()
}

// isolate runs the calling test again in namespaces of its own, and reports whether this is that run.
// binary, if not nil, is called out here, where Go can reach its modules.
func isolate(t *testing.T, binary func(testing.TB) string) bool {
	t.Helper()
	if _, inside := world.Isolated(); inside {
		return true
	}
	t.Parallel()
	needNamespaces(t)
	cmd, err := world.Isolate(t.Context(), t.TempDir(), "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	must(t, err)
	if binary != nil {
		cmd.Env = append(cmd.Env, binaryVariable+"="+binary(t))
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
	return false
}

func needNamespaces(t *testing.T) {
	t.Helper()
	rig.Need(t, "unshare", "ip", "apt-get")
	_, noTun := os.Stat("/dev/net/tun")
	_, noKeyring := os.Stat(world.DebianKeyring)
	err := errors.Join(noTun, noKeyring, exec.Command("unshare", "--net", "--pid", "--fork", "--mount-proc", "true").Run())
	giveUp := t.Skipf
	if os.Getenv("APTRIEVER_NO_SKIP") == "1" {
		giveUp = t.Fatalf
	}
	if err != nil {
		giveUp("this test needs root on Debian, to make a closed network: %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	debianPackages = rig.Packages("debian", 6, 50_000)
	fixes          = rig.Packages("fix", 2, 5_000)
	ubuntuPackages = rig.Packages("ubuntu", 6, 50_000)
	armPackages    = rig.Packages("arm", 6, 50_000)
)

// A site is a small world with both distributions published.
type site struct {
	*world.World
	t        *testing.T
	scenario *scenario.Scenario
}

func newSite(t *testing.T, faulty float64, options world.Options) *site {
	t.Helper()
	link := scenario.Link{Mbit: 1000, Providers: 2}
	s := (&scenario.Scenario{Link: link}).In(scenario.World{Seed: 1, Mirrors: 80, Faulty: faulty, Site: "DE"})
	w, err := world.New(t.Context(), s, options)
	must(t, err)
	for _, date := range []time.Time{time.Now().Add(-world.Lag), time.Now()} {
		must(t, errors.Join(
			w.Publish(world.Suite{Tree: scenario.Debian, Name: "trixie", Date: date, AMD64: debianPackages}),
			w.Publish(world.Suite{Tree: scenario.DebianSecurity, Name: "trixie-security", Date: date, AMD64: fixes}),
			w.Publish(world.Suite{Tree: scenario.Ubuntu, Name: "noble", Date: date, AMD64: ubuntuPackages, ARM64: armPackages}),
		))
	}
	return &site{World: w, t: t, scenario: s}
}

// startDaemon tells aptriever where to listen and write, and nothing else. It ends with the namespace.
func (s *site) startDaemon() *os.Process {
	dir := s.t.TempDir()
	cmd := exec.Command(os.Getenv(binaryVariable), "serve", "--listen", daemonAddress, "--cache-dir", filepath.Join(dir, "cache"),
		"--state-dir", filepath.Join(dir, "state"), "--events-path", filepath.Join(dir, "events.jsonl"))
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + dir}, os.Stdout, os.Stdout
	must(s.t, cmd.Start())
	s.t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGINT), cmd.Wait()); err != nil {
			s.t.Errorf("the daemon: %v", err)
		}
	})
	rig.Eventually(s.t, "the daemon listens", func() bool {
		conn, err := net.Dial("tcp", daemonAddress)
		return err == nil && conn.Close() == nil
	})
	return cmd.Process
}

// A machine has a distribution's sources, as its installer wrote them.
type machine struct {
	architecture string // default amd64
	sources      []string
	packages     []rig.Package
}

func source(keyring, url, suite string) string {
	return fmt.Sprintf("deb [signed-by=%s] %s %s main", keyring, url, suite)
}

var (
	debian = machine{packages: append(fixes, debianPackages...), sources: []string{
		source(world.DebianKeyring, "http://ftp.debian.org/debian", "trixie"),
		source(world.DebianKeyring, "http://security.debian.org/debian-security", "trixie-security"),
	}}
	ubuntu = machine{packages: ubuntuPackages, sources: []string{
		source(world.UbuntuKeyring, "http://archive.ubuntu.com/ubuntu", "noble"),
	}}
	ubuntuARM = machine{architecture: "arm64", packages: armPackages, sources: []string{
		source(world.UbuntuKeyring, "http://ports.ubuntu.com/ubuntu-ports", "noble"),
	}}
)

// sync has new machines update and download all their packages.
func (s *site) sync(proxy string, machines ...machine) {
	s.t.Helper()
	for _, m := range machines {
		apt := rig.NewApt(s.t, m.sources...).Proxy(proxy)
		architecture := cmp.Or(m.architecture, "amd64")
		apt.Set("APT::Architecture", architecture).Set("APT::Architectures", architecture).Update()
		apt.Download(m.packages...)
	}
}

// listedAsked counts the listed mirrors that have had a request.
func (s *site) listedAsked() (n int) {
	loads := s.Loads()
	for _, m := range s.scenario.Mirrors {
		if m.Listed && loads[m.Host].Requests > 0 {
			n++
		}
	}
	return n
}

func (s *site) awaitQuiet(pause time.Duration) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 90*time.Second)
	defer cancel()
	if err := s.AwaitQuiet(ctx, pause); err != nil {
		s.t.Fatalf("the site never falls silent: %+v", s.Traffic())
	}
}
