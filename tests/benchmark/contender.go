package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

// The contenders.
const (
	local          = "local"           // a full mirror on the same machine: apt's own time, the floor
	stock          = "stock"           // apt direct to an ordinary mirror
	best           = "best"            // apt direct to the best one, as known beforehand
	mirrorlist     = "mirrorlist"      // apt's mirror+file: over all mirrors
	acng           = "acng"            // apt-cacher-ng in front of the best mirror
	nginx          = "nginx"           // nginx as a caching proxy in front of the best mirror
	aria2          = "aria2"           // aria2 over all mirrors, with apt-fast's defaults
	aria2Wide      = "aria2-wide"      // the same with 32 files at once
	aptriever      = "aptriever"       // as the client's mirror
	aptrieverProxy = "aptriever-proxy" // as the client's proxy
	aptrieverZero  = "aptriever-zero"  // as the client's proxy, with no configuration
	aptrieverRun   = "aptriever-run"   // around each command, with no configuration
)

var (
	contenderNames = []string{local, stock, best, mirrorlist, acng, nginx, aria2, aria2Wide, aptriever, aptrieverProxy}
	worldOnlyNames = []string{aptrieverZero, aptrieverRun} // they have to find their mirrors
)

func isAptriever(name string) bool { return strings.HasPrefix(name, aptriever) }
func isPeer(name string) bool      { return name != local && !isAptriever(name) }

const (
	daemonPort    = "3143"
	daemonAddress = "127.0.0.1:" + daemonPort
	daemonURL     = "http://" + daemonAddress
	daemonURI     = daemonURL + "/debian"
	proxyConf     = `Acquire::http::Proxy "` + daemonURL + `";`
)

// A contender is one way to get apt its files.
type contender struct {
	name, dir  string
	uri        string            // what the client's sources name
	aptConf    string            // more apt configuration
	files      map[string]string // to write in dir; "@" in their text stands for dir
	daemon     []string          // a command that listens on daemonAddress
	wrapper    []string          // a command that runs each of the client's
	env        []string          // more environment for either
	caches     bool              // a second machine's run is worth timing
	aria2Flags string            // if set, aria2 downloads the packages instead of apt
}

// contender describes one of contenderNames or worldOnlyNames.
func (b *bench) contender(name, dir string) contender {
	c := contender{name: name, dir: dir, uri: mirrorURL(b.scenario, b.scenario.Best), files: map[string]string{}}
	switch name {
	case local:
		c.runNginx("", "root "+b.corpus.home+";")
	case stock:
		c.uri = mirrorURL(b.scenario, 0)
	case mirrorlist:
		c.uri = "mirror+file:" + c.file("mirrors.txt", strings.Join(mirrorURLs(b.scenario), "\n")+"\n")
	case acng:
		c.runAptCacherNG()
	case nginx:
		c.runNginxCache(world.Host(b.scenario, b.scenario.Best))
	case aria2:
		c.aria2Flags = "-j5 -x10 -s8 -k1M"
	case aria2Wide:
		c.aria2Flags = "-j32 -x10 -s8 -k1M"
	case aptriever:
		c.runAptriever(b.opts)
		c.addArchive(scenario.Debian, mirrorURLs(b.scenario), world.DebianKeyring)
	case aptrieverProxy:
		c = b.contender(aptriever, dir)
		c.name, c.uri, c.aptConf = name, mirrorURLs(b.scenario)[0], proxyConf
	case aptrieverZero:
		c.uri, c.aptConf = mirrorURL(b.scenario, 0), proxyConf
		c.runUnconfigured(b.opts)
	case aptrieverRun:
		c.uri = mirrorURL(b.scenario, 0)
		c.wrapUnconfigured(b.opts)
	}
	return c
}

func (c *contender) emptyCache() error { return os.RemoveAll(c.path("cache")) }

func (c *contender) path(name string) string { return filepath.Join(c.dir, name) }

// file adds a file to the contender's folder and gives its path.
func (c *contender) file(name, text string) string {
	c.files[name] = text
	return c.path(name)
}

const nginxConf = `daemon off; user root; worker_processes auto; pid @/pid; events {}
http {
	access_log off; sendfile on; keepalive_requests 100000; proxy_temp_path @/tmp; %s
	server { listen %s; location / { %s } }
}
`

func (c *contender) runNginx(http, location string) {
	c.uri = daemonURI
	c.daemon = []string{"nginx", "-e", "stderr", "-c", c.file("nginx.conf", fmt.Sprintf(nginxConf, http, daemonAddress, location))}
}

func (c *contender) runNginxCache(upstream string) {
	c.caches = true
	c.runNginx("proxy_cache_path @/cache keys_zone=apt:10m; upstream best { server "+upstream+"; keepalive 8; }",
		`proxy_pass http://best; proxy_http_version 1.1; proxy_set_header Connection ""; `+
			"proxy_cache apt; proxy_cache_valid 200 1d; proxy_cache_lock on;")
}

func (c *contender) runAptCacherNG() {
	conf := c.file("acng/acng.conf", "CacheDir: @/cache\nLogDir: @\nForeGround: 1\nBindAddress: 127.0.0.1\nPort: "+daemonPort+"\n")
	c.file("cache/.keep", "") // it does not create its cache folder
	c.aptConf, c.caches = proxyConf, true
	c.daemon = []string{"apt-cacher-ng", "-c", filepath.Dir(conf)}
}

const aptrieverConf = `listen = %q
cache_dir = "@/cache"
state_dir = "@/state"
events_path = "@/events.jsonl"
%s
`

const aptrieverFile = "aptriever.toml"

func (c *contender) runAptriever(opts *options) {
	c.uri, c.caches, c.env = daemonURI, true, opts.env
	c.daemon = []string{opts.bin, "serve", "--config", c.file(aptrieverFile, fmt.Sprintf(aptrieverConf, daemonAddress, opts.toml))}
}

func (c *contender) addArchive(name string, mirrors []string, keyring string) {
	c.files[aptrieverFile] += fmt.Sprintf("[archives.%s]\nmirrors = [\"%s\"]\nkeyring = %q\n", name, strings.Join(mirrors, `", "`), keyring)
}

// inMode gives aptriever in "laptop" or "lan" mode.
func (c contender) inMode(mode string) contender {
	c.env = append([]string{"APTRIEVER_MODE=" + mode}, c.env...)
	return c
}

func (c *contender) runUnconfigured(opts *options) {
	c.caches, c.env = true, opts.env
	c.daemon = []string{opts.bin, "serve", "--listen", daemonAddress,
		"--cache-dir", c.path("cache"), "--state-dir", c.path("state"), "--events-path", c.path("events.jsonl")}
}

func (c *contender) wrapUnconfigured(opts *options) {
	c.caches, c.wrapper = true, []string{opts.bin, "run", "--"}
	c.env = append([]string{"APTRIEVER_CACHE_DIR=" + c.path("cache"), "APTRIEVER_STATE_DIR=" + c.path("state"),
		"APTRIEVER_EVENTS_PATH=" + c.path("events.jsonl")}, opts.env...)
}

// downloadCommand gives the command that gets the job's packages into apt's cache.
func (b *bench) downloadCommand(c contender, apt client) ([]string, error) {
	if c.aria2Flags == "" {
		return append([]string{"apt-get", "--download-only"}, b.job.Args...), nil
	}
	list := filepath.Join(apt.dir, "list")
	if err := b.writeAria2List(list); err != nil {
		return nil, err
	}
	// The list is ready, but apt-fast has to ask apt for it, so that is timed too.
	return []string{"sh", "-ec", fmt.Sprintf("apt-get --print-uris -qq %s >/dev/null; "+
		"aria2c --no-conf -c -m0 --connect-timeout=600 --timeout=600 --console-log-level=error --download-result=hide %s -d %s -i %s",
		strings.Join(b.job.Args, " "), c.aria2Flags, apt.archives(), list)}, nil
}

// writeAria2List offers every file from all mirrors, with its hash to check.
func (b *bench) writeAria2List(path string) error {
	var list strings.Builder
	for _, d := range b.job.Debs {
		sum, err := b.corpus.sum(d.Path)
		if err != nil {
			return err
		}
		fmt.Fprintf(&list, "%s/%s\n out=%s\n checksum=sha-256=%s\n",
			strings.Join(mirrorURLs(b.scenario), "/"+d.Path+"\t"), d.Path, d.Name, sum)
	}
	return writeFile(path, list.String())
}
