package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// A way is how a client comes in. The zero value is by an archive's name.
type way struct {
	spelling string // of the source, with the placeholders of root
	proxied  bool   // the daemon is the client's http proxy
	tls      bool   // the origin speaks https
	onDemand bool   // the configuration does not know the origin
}

var (
	byName        = way{}
	byAlias       = way{spelling: "{daemon}/{host}"}
	byEmbedding   = way{spelling: "{daemon}/{origin}", onDemand: true}
	byProxy       = way{spelling: "{origin}", proxied: true, onDemand: true}
	byMemberProxy = way{spelling: "{origin}", proxied: true}
	byConnect     = byProxy.overTLS()
	byHTTPSHost   = way{spelling: "http://HTTPS///{host}", proxied: true, onDemand: true, tls: true}

	ways = map[string]way{
		"name":              byName,
		"name, https":       byName.overTLS(),
		"alias":             byAlias,
		"host and path":     {spelling: byAlias.spelling, onDemand: true},
		"embedded":          byEmbedding,
		"embedded, https":   byEmbedding.overTLS(),
		"proxy":             byProxy,
		"proxy to a member": byMemberProxy,
		"HTTPS as host":     byHTTPSHost,
		"CONNECT":           byConnect,
	}
)

func (w way) overTLS() way {
	w.tls = true
	return w
}

func (w way) tunnelled() bool { return w == byConnect }

func (w way) root(d *rig.Daemon, origin *rig.Mirror) string {
	if w.spelling == "" {
		return d.URL + "/" + archive
	}
	return strings.NewReplacer("{daemon}", d.URL, "{host}", origin.Host(), "{origin}", origin.Origin()).Replace(w.spelling) + rig.Root
}

func TestEveryWayInWorksAndCaches(t *testing.T) {
	each(t, ways, func(t *testing.T, w way) {
		s := start(t, plan{way: w})
		s.sync()
		if !w.tunnelled() {
			s.expectCached()
		}
	})
}

func TestAllWaysInShareOneStore(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	s.sync()
	for _, s.way = range []way{byAlias, byEmbedding, byProxy} {
		s.expectCached()
	}
}

func TestAMembersAddressStandsForItsWholeSet(t *testing.T) {
	each(t, map[string]way{"alias": byAlias, "proxy": byMemberProxy}, func(t *testing.T, w way) {
		s := start(t, plan{way: w, mirrors: mirrors(unavailable, rig.Honest)})
		s.sync()
	})
}

func TestConnectReachesOnlyAllowedPorts(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byEmbedding.overTLS()})
	got := rig.Pipeline(t, s.daemon.Host, raw(http.MethodConnect, s.seed.Host()))[0]
	expectRefusal(t, got, "connect_ports", http.StatusForbidden)
	if s.seed.PeakConnections() > 0 {
		t.Error("the refused port was dialled")
	}
}

func TestClientsOutsideAllowClientsAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, plan{config: rig.Config{AllowClients: []string{"192.0.2.0/24"}}})
	expectRefusal(t, s.getRelease(), "allow_clients", http.StatusForbidden)
	expectNone(t, "a refused client caused traffic", s.seed.Requests(""))
}

func TestTheDaemonAnswersItsOwnURLWithoutAskingItself(t *testing.T) {
	t.Parallel()
	s := start(t, plan{})
	if got := rig.Get(t, s.daemon.URL+"/"+s.url(hello)); got.Status != http.StatusOK {
		t.Errorf("got %d", got.Status)
	}
	got := rig.Get(t, s.daemon.URL+"/"+s.daemon.URL+"/"+strings.TrimPrefix(s.url(hello), "http://"))
	expectRefusal(t, got, "itself", http.StatusForbidden)
}

func TestListenerSpeaksTLS(t *testing.T) {
	t.Parallel()
	cert, key := rig.ListenerCertificate(t)
	s := start(t, plan{config: rig.Config{TLSCert: cert, TLSKey: key}})
	if !strings.HasPrefix(s.daemon.URL, "https://") {
		t.Fatalf("the daemon tells clients to use %s", s.daemon.URL)
	}
	s.sync()
}
