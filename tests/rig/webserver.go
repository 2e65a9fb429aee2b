package rig

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// PublicDir returns an empty folder that any user can read, as the workers of nginx and Apache must.
func PublicDir(t testing.TB) string {
	dir := must(os.MkdirTemp("", "aptriever-rig-"))
	t.Cleanup(func() { check(os.RemoveAll(dir)) })
	check(os.Chmod(dir, 0o755))
	return dir
}

// Publish writes files under a folder, for any user to read.
func Publish(dir string, contents map[string]string) {
	for name, data := range contents {
		path := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		check(os.WriteFile(path, []byte(data), 0o644))
	}
}

const nginxConf = `daemon off;
pid {home}/pid;
events {}
http {
	access_log off;
	client_body_temp_path {home}; proxy_temp_path {home}; fastcgi_temp_path {home}; uwsgi_temp_path {home}; scgi_temp_path {home};
	server { listen {host}; root {dir}; autoindex on; {more} }
}
`

// Nginx serves a folder with listings, and returns its URL. The directives go into its server block.
func Nginx(t testing.TB, dir string, directives ...string) string {
	t.Helper()
	return startWebServer(t, dir, nginxConf, directives, "nginx", "-e", "stderr", "-c", "{home}/conf")
}

const apacheConf = `ServerRoot /usr/lib/apache2
LoadModule mpm_event_module modules/mod_mpm_event.so
LoadModule authz_core_module modules/mod_authz_core.so
LoadModule alias_module modules/mod_alias.so
LoadModule dir_module modules/mod_dir.so
LoadModule autoindex_module modules/mod_autoindex.so
ServerName {host}
Listen {host}
User #65534
Group #65534
StartServers 1
DefaultRuntimeDir {home}
PidFile {home}/pid
ErrorLog {home}/log
DocumentRoot {dir}
Options Indexes FollowSymLinks
{more}
`

// Apache is like [Nginx].
func Apache(t testing.TB, dir string, directives ...string) string {
	t.Helper()
	return startWebServer(t, dir, apacheConf, directives, "apache2", "-DFOREGROUND", "-f", "{home}/conf")
}

// Python serves a folder with http.server, and returns its URL.
func Python(t testing.TB, dir string) string {
	t.Helper()
	return startWebServer(t, dir, "", nil, "python3", "-m", "http.server", "--directory", "{dir}", "--bind", "{ip}", "{port}")
}

func startWebServer(t testing.TB, dir, conf string, directives []string, program string, args ...string) string {
	t.Helper()
	Need(t, program)
	l, home := listen(), PublicDir(t)
	host := l.address().String()
	fill := strings.NewReplacer("{home}", home, "{dir}", dir, "{more}", strings.Join(directives, "\n"),
		"{host}", host, "{ip}", l.address().IP.String(), "{port}", strconv.Itoa(l.address().Port))
	write(filepath.Join(home, "conf"), []byte(fill.Replace(conf)))
	for i := range args {
		args[i] = fill.Replace(args[i])
	}
	check(l.Close())
	p := spawn(t, home, []string{"PYTHONUTF8=1"}, program, args...)
	Eventually(t, program+" listens", func() bool { return !p.running() || accepts(host) })
	if !p.running() {
		t.Fatalf("%s ended:\n%s", program, p.Wait().Output)
	}
	return "http://" + host
}

func accepts(host string) bool {
	conn, err := net.Dial("tcp", host)
	return err == nil && conn.Close() == nil
}

// A FileServer serves a folder with Go's listings, and records what it is asked.
type FileServer struct {
	journal
	URL       string
	behaviour atomic.Value
}

// NewFileServer serves a folder at the server's root.
func NewFileServer(t testing.TB, dir string, behaviours ...Behaviour) *FileServer {
	l := listen()
	s := &FileServer{URL: "http://" + l.address().String()}
	s.Behave(behaviours...)
	serve(t, l, func(w http.ResponseWriter, r *http.Request) {
		s.behaviour.Load().(Behaviour)(s.record(w, r), r, http.FileServer(http.Dir(dir)).ServeHTTP)
	})
	return s
}

// Behave replaces the server's behaviours. With none, it is honest.
func (s *FileServer) Behave(behaviours ...Behaviour) { s.behaviour.Store(All(behaviours...)) }
