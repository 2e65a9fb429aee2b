package e2e_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/share"
	"aptriever/tests/rig"
)

var loopback = []string{"127.0.0.0/8"}

// A fleet is a site with three nodes behind a balancer, and a part of a bucket.
type fleet struct {
	*site
	nodes    []*rig.Daemon
	balancer *rig.Balancer
	bucket   *rig.Bucket
	prefix   string
}

// A balancing is a kind of balancer, and what the nodes are told of it.
type balancing struct {
	start   func(testing.TB, []*rig.Daemon) *rig.Balancer
	trusted []string
}

var (
	byRequest    = balancing{rig.BalanceRequests, []string{"127.0.0.1/32"}}
	byConnection = balancing{start: rig.BalanceConnections}
)

func startFleet(t *testing.T, bucket *rig.Bucket, p plan) *fleet {
	t.Helper()
	s := upstream(t, p)
	return s.startFleet(bucket, s.archive(), byRequest)
}

func (s *site) startFleet(bucket *rig.Bucket, configured rig.Archive, balance balancing) *fleet {
	s.t.Helper()
	f := &fleet{site: s, bucket: bucket, prefix: rand.Text()}
	for range 3 {
		s.startDaemon(rig.Config{
			SharedStore: bucket.URL(f.prefix), Env: rig.BucketEnv,
			TrustedProxies: balance.trusted, AllowClients: loopback, AllowOrigins: loopback,
		}, configured)
		f.nodes = append(f.nodes, s.daemon)
	}
	f.balancer = balance.start(s.t, f.nodes)
	s.daemon = &rig.Daemon{URL: f.balancer.URL} // as clients see it
	return f
}

// strictApt returns a new machine that tries nothing twice, so that no failure is hidden.
func (f *fleet) strictApt() *rig.Apt { return f.apt().Set("Acquire::Retries", "0") }

// publish first lets the time pass in which a node goes by its last election.
func (f *fleet) publish(packages ...rig.Package) *rig.Generation {
	time.Sleep(share.Lag)
	return f.repo.Publish(packages...)
}

func (f *fleet) objectFor(data []byte) string {
	return f.prefix + "/v1/blobs/SHA256-" + rig.SHA256.Of(data)
}

func (f *fleet) awaitShared(packages ...rig.Package) {
	f.t.Helper()
	for _, p := range packages {
		deb := p.Deb()
		name := f.objectFor(deb)
		rig.Eventually(f.t, p.Name+" is in the bucket", func() bool { return bytes.Equal(f.bucket.Objects(name)[name], deb) })
	}
}

// replaceNodes leaves the fleet with nothing but its bucket.
func (f *fleet) replaceNodes() {
	f.t.Helper()
	for _, node := range f.nodes {
		node.Stop()
		node.Config.CacheDir, node.Config.StateDir = f.t.TempDir(), f.t.TempDir()
		node.Start()
	}
}

// expectShared checks that nodes which saw no update serve packages without asking a mirror for them.
func (f *fleet) expectShared(updated *rig.Apt, packages ...rig.Package) {
	f.t.Helper()
	f.awaitShared(packages...)
	f.replaceNodes()
	f.seed.Forget()
	updated.Download(packages...)
	expectNone(f.t, "the bucket had these", f.seed.Requests(".deb"))
}

func TestAFleet(t *testing.T) {
	rig.Need(t, "nginx", "apt-get")
	bucket := rig.StartBucket(t) // It warms up while other tests run.
	t.Parallel()
	bucket.Await(t)
	with := func(test func(*testing.T, *rig.Bucket)) func(*testing.T) {
		return func(t *testing.T) { test(t, bucket) }
	}
	t.Run("with its bucket", func(t *testing.T) {
		t.Run("shares packages", with(fleetSharesPackages))
		t.Run("follows redirects across nodes", with(fleetRedirectsAcrossNodes))
		t.Run("tunnels", with(fleetTunnels))
		t.Run("follows a republish", with(fleetFollowsARepublish))
		t.Run("replaces a bad object", with(fleetReplacesABadObject))
		t.Run("keeps private files out", with(fleetKeepsPrivateFilesOut))
		t.Run("outlives a node", with(fleetOutlivesANode))
	})
	t.Run("outlives its bucket", with(fleetOutlivesItsBucket))
}

func fleetSharesPackages(t *testing.T, bucket *rig.Bucket) {
	type front struct {
		way     way
		balance balancing
	}
	each(t, map[string]front{
		"name":                 {byName, byRequest},
		"embedded":             {byEmbedding, byRequest},
		"proxy":                {byProxy, byRequest},
		"proxy, by connection": {byProxy, byConnection},
	}, func(t *testing.T, c front) {
		packages := append(rig.Packages("lib", 12, 20*kB), oddName, large)
		s := upstream(t, plan{way: c.way, packages: packages})
		f := s.startFleet(bucket, s.archive(), c.balance)
		apt := f.strictApt()
		apt.Sync(f.repo.Current())
		f.expectShared(apt, packages...)
	})
}

func fleetRedirectsAcrossNodes(t *testing.T, bucket *rig.Bucket) {
	t.Parallel()
	f := startFleet(t, bucket, plan{})
	apt := f.strictApt()
	apt.Update()
	apt.Download(hello)
	rig.Eventually(t, "both answers are logged", func() bool { return len(f.balancer.Answers(hello.Name)) > 1 })
	if got := f.balancer.Answers(hello.Name); got[0].Status != http.StatusFound || got[1].Status != http.StatusOK || got[0].Node == got[1].Node {
		t.Errorf("want a redirect from one node, and the file from another: %+v", got)
	}
}

func fleetTunnels(t *testing.T, bucket *rig.Bucket) {
	t.Parallel()
	f := upstream(t, plan{way: byConnect}).startFleet(bucket, rig.Archive{}, byConnection)
	f.strictApt().Sync(f.repo.Current())
}

func fleetFollowsARepublish(t *testing.T, bucket *rig.Bucket) {
	each(t, map[string]plan{
		"by hash":        {layout: rig.Layout{ByHash: true}},
		"by name":        {},
		"by name, proxy": {way: byProxy},
	}, func(t *testing.T, p plan) {
		f := startFleet(t, bucket, p)
		apt := f.strictApt()
		apt.Sync(f.repo.Current())
		for i := range f.nodes {
			version := fmt.Sprint(2 + i)
			apt.Sync(f.publish(
				rig.Package{Name: "hello", Version: version, Size: 10 * kB},
				rig.Package{Name: "app", Version: version, Size: 10 * kB, File: "app_latest.deb"},
			))
		}
	})
}

func fleetReplacesABadObject(t *testing.T, bucket *rig.Bucket) {
	t.Parallel()
	damages := []func([]byte) []byte{
		func(data []byte) []byte { data[len(data)/2] ^= 1; return data },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return append(data, 0) },
		func([]byte) []byte { return nil },
	}
	packages := slices.Concat(rig.Packages("small", len(damages), 10*kB), rig.Packages("large", len(damages), 3*MB))
	f := startFleet(t, bucket, plan{packages: packages})
	for i, p := range packages {
		bucket.Write(f.objectFor(p.Deb()), damages[i%len(damages)](p.Deb()))
	}
	index := f.repo.Current().File(f.repo.InSuite(packagesGz))
	bucket.Write(f.objectFor(index), damages[0](slices.Clone(index)))

	apt := f.apt() // An object that takes over a second is read along, and so costs a retry if it is wrong.
	apt.Sync(f.repo.Current())
	f.expectShared(apt, packages...)
}

func fleetKeepsPrivateFilesOut(t *testing.T, bucket *rig.Bucket) {
	each(t, map[string]way{"the client's password": byEmbedding, "the archive's password": byName}, func(t *testing.T, w way) {
		s := upstream(t, plan{way: w, mirrors: private})
		a := s.archive()
		a.AuthFile = rig.TempFile(t, "auth.conf", rig.AuthConf(s.seed.Origin(), user, password))
		f := s.startFleet(bucket, a, byRequest)
		apt := f.strictApt()
		if w.onDemand {
			apt.Login(f.balancer.URL, user, password)
		}
		apt.Sync(f.repo.Current())

		// Once a later, public package has been shared, the private ones would have been.
		public := upstream(t, plan{way: byEmbedding, packages: []rig.Package{large}})
		public.daemon = f.daemon
		public.sync()
		f.awaitShared(large)
		objects := bucket.Objects(f.prefix)
		for _, path := range []string{f.repo.Path(hello), f.repo.Path(oddName), f.repo.InSuite(packagesGz), f.repo.InSuite("InRelease")} {
			if _, found := objects[f.objectFor(f.repo.Current().File(path))]; found {
				t.Errorf("%s is in the bucket", path)
			}
		}
		if marks := bucket.Objects(f.prefix + "/v1/marks/"); len(marks) > 1 {
			t.Errorf("more than the public release is marked: %v", marks)
		}
	})
}

func fleetOutlivesANode(t *testing.T, bucket *rig.Bucket) {
	t.Parallel()
	huge := rig.Package{Name: "huge", Size: 8 * MB}
	f := startFleet(t, bucket, plan{packages: []rig.Package{hello, huge}, mirrors: mirrors(rig.On("huge", rig.Throttle(MB)))})
	archives := t.TempDir()
	apt := f.updated().Set("Dir::Cache::Archives", archives)
	install := apt.Start("install", "--download-only", "--yes", huge.Name)
	file := filepath.Base(f.repo.Path(huge))
	rig.Eventually(t, "apt has a part of the package", func() bool {
		info, err := os.Stat(filepath.Join(archives, "partial", file))
		return err == nil && info.Size() > 0
	})
	redirects := f.balancer.Answers(huge.Name)
	if len(redirects) == 0 {
		t.Fatal("apt was not redirected")
	}
	serving := (redirects[len(redirects)-1].Node + 1) % len(f.nodes)
	f.nodes[serving].Kill()
	f.behave(rig.Honest)

	expectSuccess(t, install.Wait(), "Ign:")
	if got, err := os.ReadFile(filepath.Join(archives, file)); !bytes.Equal(got, huge.Deb()) {
		t.Errorf("apt has %d other bytes: %v", len(got), err)
	}
	f.strictApt().Sync(f.publish(hello2))
}

func fleetOutlivesItsBucket(t *testing.T, bucket *rig.Bucket) {
	f := startFleet(t, bucket, plan{})
	apt := f.strictApt()
	apt.Sync(f.repo.Current())
	logged := func(text string) bool {
		return !slices.ContainsFunc(f.nodes, func(node *rig.Daemon) bool { return !strings.Contains(node.Log(), text) })
	}

	resume := bucket.Hang(t)
	apt.Sync(f.publish(rig.Packages("hung", 6, 10*kB)...))
	resume()
	rig.Eventually(t, "every node is back with the bucket", func() bool { return logged("shared_store answers again") })
	apt.Sync(f.publish(large))
	f.awaitShared(large)

	bucket.Kill()
	apt.Sync(f.publish(rig.Packages("refused", 6, 10*kB)...))
	f.replaceNodes()
	apt.Sync(f.repo.Current())
}

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	t.Parallel()
	const welcome, stranger, friend = "127.0.1.1", "127.0.1.2", "127.0.1.3"
	s := start(t, plan{config: rig.Config{TrustedProxies: byRequest.trusted, AllowClients: []string{welcome + "/32", friend + "/32"}}})
	balancer := rig.BalanceRequests(t, []*rig.Daemon{s.daemon})
	for i, c := range []struct {
		server, from, claims string
		status               int
	}{
		{balancer.URL, welcome, "", http.StatusOK},
		{balancer.URL, stranger, "", http.StatusForbidden},
		{balancer.URL, stranger, welcome, http.StatusForbidden},
		{balancer.URL, welcome, stranger, http.StatusOK},
		{s.daemon.URL, stranger, welcome, http.StatusForbidden},
		{s.daemon.URL, welcome, friend, http.StatusOK},
	} {
		got := rig.Run(t, "curl", "--silent", "--output", "body", "--write-out", "%{http_code}",
			"--interface", c.from, "--header", "X-Forwarded-For: "+c.claims, c.server+s.target(hello))
		expectSuccess(t, got, fmt.Sprint(c.status))
		requests := rig.Event{Kind: "request"}
		rig.Eventually(t, "the request has its event", func() bool { return len(s.daemon.Events(requests)) > i })
		if client := s.daemon.Events(requests)[i].Client; client != c.from {
			t.Errorf("%+v: the event names %s", c, client)
		}
	}
}
