package mdns_test

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aptriever/adapters/mdns"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	inside   = "APTRIEVER_TEST_ISOLATED"
	patience = 30 * time.Second // only turns a hang into a failure
	lan      = `ip link add one type veth peer two && ip link set two multicast off up && ip link set one up &&
		ip address add 192.0.2.1/24 dev one && ip address add 192.0.2.2/24 dev one`
)

// isolated runs a test again in a network of its own, as no real one should hear it.
func isolated(t *testing.T, test func()) {
	if os.Getenv(inside) != "" {
		test()
		return
	}
	enter := func(script string) *exec.Cmd {
		return exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", script, os.Args[0], "-test.run=^"+t.Name()+"$")
	}
	if out, err := enter(lan).CombinedOutput(); err != nil && os.Getenv("APTRIEVER_NO_SKIP") != "1" {
		t.Skipf("this test needs ip and a network namespace: %v: %s", err, out)
	}
	if out, err := enter(lan + " && " + inside + `=1 "$0" "$1"`).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func announce(t *testing.T, listener string) {
	stop, err := mdns.Announce(netip.MustParseAddrPort(listener))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
}

func expectFound(t *testing.T, port uint16, want string) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if got, err := mdns.Find(ctx, func(a netip.AddrPort) bool { return a.Port() == port }); got.String() != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
}

func TestTheWantedDaemonIsFoundWhereItListens(t *testing.T) {
	isolated(t, func() {
		announce(t, "[::]:3143")
		announce(t, "192.0.2.2:3142")
		expectFound(t, 3143, "192.0.2.1:3143")
		expectFound(t, 3142, "192.0.2.2:3142")
	})
}

func TestASearchEndsWithItsContext(t *testing.T) {
	isolated(t, func() {
		announce(t, "0.0.0.0:3143")
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		if _, err := mdns.Find(ctx, func(netip.AddrPort) bool { cancel(); return false }); !errors.Is(err, mdns.ErrNotFound) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnAddressOfAnotherMachineIsNotAnnounced(t *testing.T) {
	isolated(t, func() {
		if _, err := mdns.Announce(netip.MustParseAddrPort("192.0.2.9:3143")); err == nil {
			t.Error("no error")
		}
	})
}
