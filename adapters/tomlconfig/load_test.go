package tomlconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"aptriever/domain/config"
	"aptriever/domain/space"
)

type pairs = map[string]string

// inFolder moves the test into a folder that has etc/, with files for a configuration there to name.
func inFolder(t *testing.T) (etc string) {
	t.Chdir(t.TempDir())
	etc, err := filepath.Abs("etc")
	if err = errors.Join(err, os.Mkdir(etc, 0o700)); err != nil {
		t.Fatal(err)
	}
	write(t, "etc/good.gpg", "key")
	write(t, "etc/bad.gpg", "junk")
	write(t, "etc/auth.conf", "# machine old.example login x\r\nmachine B.example/debian/\r\n login bob password #machine\r\n"+
		"machine http://c.example:81 login eve password login")
	return etc
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, file string, flags, env pairs) (config.Config, error) {
	t.Helper()
	write(t, "etc/a.toml", file)
	return Load("etc/a.toml", flags, func(name string) string { return env[name] }, func(path string) error {
		if filepath.Base(path) == "bad.gpg" {
			return errors.New("no key in it")
		}
		return nil
	})
}

func mustLoad(t *testing.T, file string, flags, env pairs) config.Config {
	t.Helper()
	c, err := load(t, file, flags, env)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func want(t *testing.T, expected string, got ...any) {
	t.Helper()
	if printed := strings.TrimSpace(fmt.Sprintln(got...)); printed != expected {
		t.Errorf("got  %s\nwant %s", printed, expected)
	}
}

func TestDefaults(t *testing.T) {
	got, err := Load("", nil, func(name string) string { return pairs{"HOME": "/home/u"}[name] }, nil)
	expected := config.Config{
		Listen: []string{"127.0.0.1:3143"}, Redirects: true, Prefetch: true, Discovery: true, ConnectPorts: []uint16{443, 8443},
		CacheDir: "/home/u/.cache/aptriever", StateDir: "/home/u/.local/state/aptriever",
		EventsPath: "/home/u/.local/state/aptriever/events.jsonl", Mode: config.Laptop, Space: space.Policy{Keep: true, MaxPercent: 5, HighWater: 80},
	}
	if err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFolders(t *testing.T) {
	etc := inFolder(t)
	for _, c := range []struct {
		file string
		env  pairs
		want string
	}{
		{"", pairs{"CACHE_DIRECTORY": "/c:/d", "STATE_DIRECTORY": "/s", "LOGS_DIRECTORY": "/l", "HOME": "/h"}, "/c /s /l/events.jsonl"},
		{"events_path = ''", pairs{"XDG_CACHE_HOME": "/x", "XDG_STATE_HOME": "relative"}, "/x/aptriever /var/lib/aptriever"},
		{"cache_dir = 'c/'\nstate_dir = '~/s'", pairs{"HOME": "/h"}, etc + "/c /h/s /h/s/events.jsonl"},
	} {
		got := mustLoad(t, c.file, nil, c.env)
		want(t, c.want, got.CacheDir, got.StateDir, got.EventsPath)
	}
}

func TestPrecedence(t *testing.T) {
	inFolder(t)
	c := mustLoad(t, "contact = 'file'\nlisten = 1\noffline = true\nmax_rate = 5", pairs{"contact": "flag"},
		pairs{"APTRIEVER_CONTACT": "env", "APTRIEVER_LISTEN": "2, :3", "APTRIEVER_OFFLINE": "no"})
	want(t, "flag [127.0.0.1:2 :3] false 5", c.Contact, c.Listen, c.Offline, c.MaxRate)
}

func TestLists(t *testing.T) {
	inFolder(t)
	c := mustLoad(t, `listen = [0, "0", " LocalHost:80 ", "[::1]:81"]
allow_clients = ["10.1.2.3/8", "192.0.2.1", "::ffff:192.0.2.2", "fd00::1"]
connect_ports = []
exclude_mirrors = ["*.Slow.example.", "http://b.example/debian/"]`, nil, nil)
	want(t, "[127.0.0.1:0 127.0.0.1:0 localhost:80 [::1]:81]", c.Listen)
	want(t, "[10.0.0.0/8 192.0.2.1/32 192.0.2.2/32 fd00::1/128]", c.AllowClients)
	want(t, "[] [slow.example b.example]", c.ConnectPorts, c.ExcludeMirrors)
}

func TestRates(t *testing.T) {
	inFolder(t)
	for spelled, bytes := range (pairs{
		"0": "0", "1e6": "1000000", "'10MB'": "10000000", "'1.5 mb/s'": "1500000", "'2KiB'": "2048", "'10M'": "10000000",
		"'100Mbit'": "12500000", "'8 Mbps'": "1000000", "'8MBps'": "8000000",
	}) {
		want(t, bytes, mustLoad(t, "max_rate = "+spelled, nil, nil).MaxRate)
	}
}

func TestParentProxy(t *testing.T) {
	inFolder(t)
	env := pairs{"http_proxy": "p.example:3128", "HTTPS_PROXY": "http://s.example/", "no_proxy": ".lan"}
	for file, expected := range (pairs{
		"":                          "{http://p.example:3128 http://s.example .lan}",
		"upstream_proxy = ''":       "{  }",
		"upstream_proxy = 'DIRECT'": "{  }",
		"upstream_proxy = 'http://u:p@Q.example/'": "{http://u:p@q.example http://u:p@q.example }",
	}) {
		want(t, expected, mustLoad(t, file, nil, env).UpstreamProxy)
	}
}

const archives = `[archives.vendor]
mirrors = [" HTTP://ann:p%40ss@A.example:80/x//y/ ", "https://b.example/debian/"]
keyring = "good.gpg"
auth_file = "auth.conf"
[archives.debian]
mirrors = "http://d.example"
`

func TestArchivesHoweverTheFileIsSaved(t *testing.T) {
	etc := inFolder(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(archives)
	for _, file := range []string{archives, "\ufeff" + strings.ReplaceAll(archives, "\n", "\r\n"), utf16} {
		got := mustLoad(t, file, nil, nil).Archives
		want(t, "{debian [http://d.example]  []}", got[0])
		want(t, "[http://a.example/x/y https://b.example/debian] "+etc+"/good.gpg", got[1].Mirrors, got[1].Keyring)
		want(t, "[{http a.example /x/y/ ann p@ss} { b.example /debian/ bob #machine} {http c.example:81 / eve login}]", got[1].Logins)
	}
}

func TestAdditionalMirrors(t *testing.T) {
	inFolder(t)
	c := mustLoad(t, "[additional_mirrors]\ndebian-security = ['http://a.example/s/']", nil, nil)
	want(t, "map[debian-security:[http://a.example/s]]", c.AdditionalMirrors)
}

func TestEveryKeyHasOneLineOfHelp(t *testing.T) {
	for _, key := range Keys() {
		if key.Help == "" || strings.Contains(key.Help, "\n") {
			t.Errorf("%s: %q", key.Name, key.Help)
		}
	}
}

func TestALoginStaysInItsFolder(t *testing.T) {
	inFolder(t)
	a := mustLoad(t, `[archives.a]
mirrors = ["https://b.example/debian", "https://b.example/debian-security", "http://u:p@d.example/a", "http://d.example/ab"]
auth_file = "auth.conf"`, nil, nil).Archives[0]
	for i, u := range a.Mirrors {
		if sent := a.Authorization(u) != ""; sent != (i%2 == 0) {
			t.Errorf("a login goes to %s: %v", u, sent)
		}
	}
}
