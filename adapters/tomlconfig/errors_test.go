package tomlconfig

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, where, reason string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok {
		t.Errorf("got %v, want an *Error about %q", err, reason)
		return
	}
	if got := err.Error(); !strings.HasPrefix(got, where+": ") || !strings.Contains(got, reason) || strings.Contains(got, "hunter2") {
		t.Errorf("got %q, want %q at %s and no password", got, reason, where)
	}
}

func TestMistakesInTheFile(t *testing.T) {
	inFolder(t)
	const archive = "[archives.a]\nmirrors = ['http://a.example']\n"
	for _, c := range []struct {
		file   string
		line   int
		reason string
	}{
		{"\ncachedir = 'x'\naaa = 1", 2, `unknown key "cachedir"; the nearest known key is "cache_dir"`},
		{"\n[archive.a]", 2, `"archives"`},
		{archive + "keyrnig = 'x'", 3, `"keyring"`},
		{archive + "listen = 1", 3, "move it above"},
		{"\nupstream_proxy = http://u:hunter2@p", 2, "not valid TOML"},
		{"offline = true\noffline = false", 2, "already defined"},
		{archive + archive, 3, "already"},
		{"listen = :3143", 1, "put text in quotes"},
		{"\nmax_rate = 10MB", 2, "put text in quotes"},
		{"allow_clients = [10.0.0.0/8]", 1, "put text in quotes"},
		{"offline = yes", 1, "true or false"},
		{"offline\u00a0= true", 1, "no-break space"},
		{"allow_clients = []", 1, "is empty"},
		{"allow_origins = ['0.0.0.0/0',\n'169.254.0.0/16']", 2, "never be dialled"},
		{"archives.a.mirrors = 'http://169.254.7.7/d'", 1, "never be dialled"},
		{"archives.a.mirrors = 'ftp://u:hunter2@a.example/d'", 1, "must start with http"},
		{"[additional_mirrors]\ndebian = ['http://a.example',\n'http://10.0.0.1/d']", 3, "private address"},
		{"\n[archives.metrics]", 2, "own pages"},
		{"offline = 'true'", 1, "without quotes"},
		{"cache_dir = 5", 1, "must be text in quotes, not the number 5"},
		{"state_dir = ''", 1, "must name a folder"},
		{"cache_dir = 'good.gpg'", 1, "not a folder"},
		{"listen = [\n1,\n70000]", 3, "a port up to 65535"},
		{"listen = [1,\n'127.0.0.1:1']", 2, "twice"},
		{"listen = []", 1, "needs an address"},
		{"connect_ports = [0]", 1, "from 1 to 65535"},
		{"allow_clients = '10.0.0.0/33'", 1, "a network like"},
		{"max_rate = -1", 1, "bytes a second"},
		{"max_rate = '1,5MB'", 1, "bytes a second"},
		{"max_rate = '100Mb'", 1, "bytes or bits"},
		{"contact = \"a\\nb\"", 1, "one line"},
		{"upstream_proxy = 'socks5://u:hunter2@p'", 1, "HTTP proxy"},
		{"\ntls_cert = 'good.gpg'", 2, "needs tls_key"},
		{"tls_key = '.'", 1, "cannot read"},
		{"\n[archives.a]", 2, "has no mirrors"},
		{"[archives]\nmirrors = []", 2, "needs the archive's name"},
		{"[[archives]]\nname = 'a'", 1, "must be a table"},
		{"\n[archives.-a]", 2, "archive name"},
		{"[archives.'a/b']", 1, "archive name"},
		{"[archives.a]\nmirrors = [\n'http://a',\n'HTTP://u:hunter2@A:80/']", 4, "twice"},
		{"archives = {a = {mirrors = [\n'a.example/debian']}}", 2, "a URL like"},
		{"archives.a.mirrors = 'http://a/debian bookworm main'", 1, "a URL like"},
		{"archives.a.mirrors = 'http://u:hunter2/x@a'", 1, "auth_file"},
		{"archives.a.mirrors = 'http://u:1/hunter2@a'", 1, "auth_file"},
		{"archives.a.mirrors = 'http://a/?token=hunter2'", 1, "may not have"},
		{archive + "keyring = 'none.gpg'", 3, "no such file"},
		{archive + "keyring = ''", 3, "is empty"},
		{archive + "keyring = 'bad.gpg'", 3, "no key in it"},
		{archive + "auth_file = 'none'", 3, "no such file"},
		{archive + "auth_file = 'bad.gpg'", 3, "no entry"},
		{archive + "[additional_mirrors]", 3, "[archives] turns off"},
		{"[additional_mirrors]\nubunto = []", 2, `"ubuntu"`},
		{"[additional_mirrors]\nubuntu = ['http://u:hunter2@a']", 2, "needs a password"},
	} {
		_, err := load(t, c.file, nil, nil)
		wantError(t, err, fmt.Sprint("etc/a.toml:", c.line), c.reason)
	}
}

func TestMistakesElsewhere(t *testing.T) {
	inFolder(t)
	_, err := load(t, "", pairs{"max_rate": "fast"}, nil)
	wantError(t, err, "--max-rate", `not "fast"`)
	_, err = load(t, "", pairs{"ofline": "true"}, nil)
	wantError(t, err, "--ofline", `"offline"`)
	_, err = load(t, "", nil, pairs{"APTRIEVER_OFFLINE": "maybe"})
	wantError(t, err, "APTRIEVER_OFFLINE", "true or false")
	_, err = load(t, "", nil, pairs{"http_proxy": "u:hunter2@p:port"})
	wantError(t, err, "http_proxy", "HTTP proxy")
	_, err = Load("none.toml", nil, nil, nil)
	wantError(t, err, "none.toml", "no such file")
}

func TestAnAuthFileMustFitAMirror(t *testing.T) {
	inFolder(t)
	for _, entries := range []string{
		"machine other.example login a password hunter2",
		"machine http://vendor.example login a password hunter2",
		"machine vendor.example/else login a password hunter2",
		"machine vendor.example username a password hunter2",
		"machine vendor.example login a",
		"machine vendor.example login a\nmachine vendor.example login a password hunter2",
	} {
		write(t, "etc/auth.conf", entries)
		_, err := load(t, "[archives.a]\nmirrors = 'https://vendor.example/priv'\nauth_file = 'auth.conf'", nil, nil)
		wantError(t, err, "etc/a.toml:3", "machine https://vendor.example login")
	}
}

func TestAMistypedVariable(t *testing.T) {
	err := CheckVariables([]string{"HOME=/h", "APTRIEVER_CONFIG=a", "APTRIEVER_NO_SKIP=1", "APTRIEVER_MODE=lan", "APTRIEVER_LISTN=hunter2"})
	wantError(t, err, "APTRIEVER_LISTN", "APTRIEVER_LISTEN")
}
