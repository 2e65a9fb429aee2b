package rig

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// A Config is the daemon's configuration file. The rig fills in the listener
// and the folders.
type Config struct {
	Listen          string             `toml:"listen"`
	CacheDir        string             `toml:"cache_dir"`
	CacheMaxBytes   int                `toml:"cache_max_bytes,omitempty"`
	Mode            string             `toml:"mode,omitempty"`
	StateDir        string             `toml:"state_dir"`
	EventsPath      string             `toml:"events_path"`
	Redirects       *bool              `toml:"redirects,omitempty"`
	Prefetch        *bool              `toml:"prefetch,omitempty"`
	MaxRate         string             `toml:"max_rate,omitempty"`
	Offline         bool               `toml:"offline,omitempty"`
	UpstreamProxy   string             `toml:"upstream_proxy,omitempty"`
	AllowClients    []string           `toml:"allow_clients,omitempty"`
	AllowOrigins    []string           `toml:"allow_origins,omitempty"`
	ConnectPorts    []int              `toml:"connect_ports,omitempty"`
	ProxyEverything bool               `toml:"proxy_everything,omitempty"`
	SharedStore     string             `toml:"shared_store,omitempty"`
	TrustedProxies  []string           `toml:"trusted_proxies,omitempty"`
	Env             []string           `toml:"-"` // added to the daemon's environment
	TLSCert         string             `toml:"tls_cert,omitempty"`
	TLSKey          string             `toml:"tls_key,omitempty"`
	Archives        map[string]Archive `toml:"archives"`
	Replicas        map[string]Table   `toml:"replicas,omitempty"`
}

// A Table is part of the configuration, by key.
type Table = map[string]any

// An Archive is a configured mirror set. Its first mirror is its seed.
type Archive struct {
	Mirrors  []string `toml:"mirrors"`
	Keyring  string   `toml:"keyring,omitempty"`
	AuthFile string   `toml:"auth_file,omitempty"`
}

// Archive describes the repository as served at some URLs.
func (r *Repo) Archive(urls ...string) Archive {
	if r.Signing == Unsigned {
		return Archive{Mirrors: urls}
	}
	return Archive{Mirrors: urls, Keyring: r.Key.Keyring}
}

// A Daemon is aptriever as a child process. It must still be healthy at the
// end of the test, unless the test stopped it.
type Daemon struct {
	URL    string // with no path
	Host   string // address and port
	Config Config // a change takes effect at the next Start
	Dir    string // holds all that the daemon writes, and nothing else

	t       testing.TB
	process *Process // nil while stopped
	log     string   // of the runs that have ended
}

// StartDaemon starts aptriever and waits until it listens.
func StartDaemon(t testing.TB, config Config) *Daemon {
	t.Helper()
	d := &Daemon{t: t, Config: config, Dir: t.TempDir()}
	d.Config.Listen = "127.0.0.1:0"
	d.Config.CacheDir = cmp.Or(config.CacheDir, filepath.Join(d.Dir, "cache"))
	d.Config.StateDir = cmp.Or(config.StateDir, filepath.Join(d.Dir, "state"))
	d.Config.EventsPath = filepath.Join(d.Dir, "events.jsonl")
	if len(config.Archives) == 0 {
		// With no archive at all, the daemon would turn to the public mirrors.
		unused := NewRepo(t, Layout{})
		d.Config.Archives = map[string]Archive{"unused": unused.Archive(NewMirror(t, unused).URL())}
	}
	t.Cleanup(d.explainFailure)
	d.Start()
	return d
}

var listening = regexp.MustCompile(`listening on (https?://127\.0\.0\.1:\d+)\D`)

// Start starts a stopped daemon again, on the same folders and port.
func (d *Daemon) Start() {
	d.t.Helper()
	config := TempFile(d.t, "aptriever.toml", must(toml.Marshal(d.Config)))
	env := []string{"SSL_CERT_FILE=" + TempFile(d.t, "ca.pem", certificatePEM(authority())), "GORACE=atexit_sleep_ms=0"}
	p := spawn(d.t, d.Dir, append(env, d.Config.Env...), Binary(d.t), "serve", "--config", config)
	d.process = p
	d.t.Cleanup(d.Stop)

	Eventually(d.t, "the daemon listens", func() bool { return !p.running() || listening.MatchString(p.output.String()) })
	match := listening.FindStringSubmatch(p.output.String())
	if match == nil {
		d.t.Fatal("the daemon ended without listening")
	}
	d.URL, d.Host = match[1], must(url.Parse(match[1])).Host
	d.Config.Listen = d.Host
}

// Stop interrupts the daemon, which must exit with 0. A data race makes that 66.
func (d *Daemon) Stop() {
	d.t.Helper()
	if d.process == nil {
		return
	}
	if exit := d.end(syscall.SIGINT); exit != 0 {
		d.t.Errorf("the daemon exited with %d", exit)
	}
}

// Kill is kill -9.
func (d *Daemon) Kill() { d.end(syscall.SIGKILL) }

// Log returns all that the daemon has printed, over all its runs.
func (d *Daemon) Log() string {
	if d.process == nil {
		return d.log
	}
	return d.log + d.process.output.String()
}

func (d *Daemon) end(signal syscall.Signal) (exit int) {
	result := d.process.Signal(signal)
	d.process, d.log = nil, d.log+result.Output
	return result.Exit
}

func (d *Daemon) explainFailure() {
	if d.t.Failed() {
		events, _ := os.ReadFile(d.Config.EventsPath) // There may be none.
		d.t.Logf("the daemon printed:\n%s\nits events end with:\n%s", d.Log(), events[max(0, len(events)-4000):])
	}
}
