package aptconf

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	"aptriever/domain/config"
)

const (
	aptHelper = "/usr/lib/apt/apt-helper"
	// anyMirror stands for the hosts that no source names. It is never contacted.
	anyMirror = "ftp.debian.org"
)

// Routes say how apt reaches http hosts before aptriever steps in. Each is a proxy's URL, or "" for direct.
type Routes struct {
	apt    *Apt
	parent string            // the one that aptriever takes over
	hosts  map[string]string // of the hosts in apt's sources and settings
}

// Routes asks apt for its proxies, wherever they are set.
func (a *Apt) Routes(ctx context.Context) (*Routes, error) {
	r := &Routes{apt: a, hosts: map[string]string{}}
	for _, host := range a.httpHosts(ctx) {
		if err := r.learn(ctx, host); err != nil {
			return nil, err
		}
		if r.parent == "" && isHTTP(r.hosts[host]) {
			r.parent = r.hosts[host]
		}
	}
	if general := r.hosts[anyMirror]; general != "" && !isHTTP(general) {
		// Going around it could give away what it is there to hide.
		return nil, errors.New("apt's proxy is no HTTP proxy, and aptriever can go through no other kind")
	}
	for host, proxy := range a.hostProxies() {
		r.hosts[host] = routeOf(proxy)
	}
	return r, nil
}

// httpHosts begins with anyMirror, so that a proxy for all hosts comes before one for a few.
func (a *Apt) httpHosts(ctx context.Context) []string {
	// The command may be no apt at all, and if it is, it reports broken sources best itself.
	sources, _ := a.Sources(ctx, "http")
	hosts := []string{anyMirror}
	for _, source := range sources {
		hosts = append(hosts, strings.ToLower(source.Hostname()))
	}
	return hosts
}

func (r *Routes) learn(ctx context.Context, host string) error {
	if _, known := r.hosts[host]; known {
		return nil
	}
	own, err := r.apt.proxyOf(ctx, host)
	r.hosts[host] = routeOf(cmp.Or(own, r.apt.options[httpProxy], os.Getenv("http_proxy")))
	return err
}

// proxyOf gives a host's own proxy. apt runs a detector itself, so that it runs as the user it is meant for.
func (a *Apt) proxyOf(ctx context.Context, host string) (string, error) {
	if a.detector("http") == "" {
		return a.options[httpProxy+"::"+host], nil
	}
	answer, err := output(ctx, aptHelper, "auto-detect-proxy", "http://"+strings.TrimSuffix(net.JoinHostPort(host, ""), ":")+"/")
	proxy, _, _ := strings.Cut(strings.TrimPrefix(answer, "Using proxy '"), "' for URL '")
	return proxy, err
}

func isHTTP(proxy string) bool {
	return strings.HasPrefix(proxy, "http://") || strings.HasPrefix(proxy, "https://")
}

// routeOf knows that apt goes direct for any word that names no host, such as DIRECT or false.
func routeOf(proxy string) string {
	if !strings.Contains(proxy, ":") {
		return ""
	}
	return proxy
}

// Parent gives the proxy that a daemon must go through to get where apt gets. Its HTTP is "" if there is none.
func (r *Routes) Parent() config.Proxy {
	options := r.apt.options
	except := strings.Fields(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")))
	for _, host := range slices.Sorted(maps.Keys(r.hosts)) {
		if r.hosts[host] == "" {
			except = append(except, host)
		}
	}
	return config.Proxy{
		HTTP:   r.parent,
		HTTPS:  routeOf(cmp.Or(options[httpsProxy], options[httpProxy], os.Getenv("https_proxy"), r.parent)),
		Except: strings.Join(except, ","),
	}
}
