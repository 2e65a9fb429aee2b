package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The configurations are those of docs/fleet.md without their affinity, so that clients change node all the time.
const (
	requestBalancerConf = `daemon off;
pid {home}/pid;
events {}
http {
	log_format answers '$status $request_uri $upstream_addr';
	access_log {dir}/answers answers;
	client_body_temp_path {home}; proxy_temp_path {home}; fastcgi_temp_path {home}; uwsgi_temp_path {home}; scgi_temp_path {home};

	upstream fleet {
		{more}
		keepalive 32;
	}
	map $request $origin {
		"~^\S+ http://" /http://$http_host;
		default "";
	}
	server {
		listen {host};
		absolute_redirect off;
		location / {
			proxy_pass http://fleet$origin$request_uri;
			proxy_redirect $origin/ /;
			proxy_http_version 1.1;
			proxy_set_header Connection "";
			proxy_set_header Host $http_host;
			proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
			proxy_buffering off;
			proxy_connect_timeout 2s;
		}
	}
}
`
	streamModule           = "/usr/lib/nginx/modules/ngx_stream_module.so"
	connectionBalancerConf = `load_module ` + streamModule + `;
daemon off;
pid {home}/pid;
events {}
stream {
	upstream fleet {
		{more}
	}
	server {
		listen {host};
		proxy_pass fleet;
		proxy_connect_timeout 2s;
	}
}
`
)

// A Balancer is real nginx in front of some daemons. It connects to them from 127.0.0.1.
type Balancer struct {
	URL   string
	nodes []*Daemon
	dir   string
}

// BalanceRequests sends each request to the next node.
func BalanceRequests(t testing.TB, nodes []*Daemon) *Balancer {
	t.Helper()
	return balance(t, requestBalancerConf, nodes)
}

// BalanceConnections sends each connection to the next node, whatever it carries.
func BalanceConnections(t testing.TB, nodes []*Daemon) *Balancer {
	t.Helper()
	if _, err := os.Stat(streamModule); err != nil {
		giveUp(t, "this test needs libnginx-mod-stream, which is not installed")
	}
	return balance(t, connectionBalancerConf, nodes)
}

func balance(t testing.TB, conf string, nodes []*Daemon) *Balancer {
	t.Helper()
	var servers []string
	for _, node := range nodes {
		servers = append(servers, "server "+node.Host+";")
	}
	b := &Balancer{nodes: nodes, dir: t.TempDir()}
	b.URL = startWebServer(t, b.dir, conf, servers, "nginx", "-e", "stderr", "-c", "{home}/conf")
	return b
}

// An Answer is one that a balancer of requests has passed on.
type Answer struct {
	Status int
	Path   string
	Node   int // by its index
}

// Answers returns those that have ended, and whose path contains a text.
func (b *Balancer) Answers(containing string) (answers []Answer) {
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(b.dir, "answers"))))) {
		// The line ends with the nodes that were tried.
		a := Answer{Node: slices.IndexFunc(b.nodes, func(d *Daemon) bool { return strings.HasSuffix(line, d.Host+"\n") })}
		if _, err := fmt.Sscan(line, &a.Status, &a.Path); err == nil && strings.Contains(a.Path, containing) {
			answers = append(answers, a)
		}
	}
	return answers
}
