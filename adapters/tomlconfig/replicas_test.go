package tomlconfig

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aptriever/domain/config"
)

type flagTexts = map[string][]string

func onlyReplica(t *testing.T, table string) config.Replica {
	t.Helper()
	return mustLoad(t, "state_dir = '/s'\n[replicas.r]\n"+table, nil, nil).Replicas[0]
}

func fromFlags(flags flagTexts, urls ...string) (config.Replica, error) {
	return Replica(urls, "/srv/r", flags, func(string) string { return "" }, nil)
}

func TestEachKindHasItsDefaults(t *testing.T) {
	inFolder(t)
	for table, expected := range map[string]string{
		"mirrors = 'http://a/d/'\nsuites = 'stable'":      "apt delete 48h0m0s [http://a/d]  /s/replicas/r",
		"mirrors = 'http://a/d/feed.JSON'":                "feed delete 0s [http://a/d] feed.JSON /s/replicas/r",
		"mirrors = 'http://a/list/'\nkind = 'Feed'":       "feed delete 0s [http://a] list /s/replicas/r",
		"mirrors = 'http://a.json/'":                      "tree keep 0s [http://a.json]  /s/replicas/r",
		"mirrors = 'http://a/x.json'\nkind = 'TREE'":      "tree keep 0s [http://a/x.json]  /s/replicas/r",
		"mirrors = 'http://a/d'\nobsolete = 'Move'":       "tree move 0s [http://a/d]  /s/replicas/r",
		"mirrors = 'http://a'\nsuites = 'x'\ngrace = 0":   "apt delete 0s [http://a]  /s/replicas/r",
		"mirrors = 'http://a/d/?C=M;O=A'\npath = '/t/'":   "tree keep 0s [http://a/d]  /t",
		"mirrors = 'http://a/d/index.html?sort=name'":     "tree keep 0s [http://a/d]  /s/replicas/r",
		"mirrors = 'http://a/my%20data/my%20feed.json'\n": "feed delete 0s [http://a/my%20data] my feed.json /s/replicas/r",
	} {
		r := onlyReplica(t, table)
		want(t, expected, r.Kind, r.Obsolete, r.Grace, r.Mirrors, r.Feed.Manifest, r.Dir)
	}
}

func TestEveryKeyOfAReplica(t *testing.T) {
	etc := inFolder(t)
	c := mustLoad(t, `
[replicas.tree]
mirrors = "https://b.example/debian"
path = "tree"
poll_interval = "1h30m"
include = ["*.{iso,img}", "my files/**"]
exclude = "old"
depth = 3
missing_only = true
check = "SHA256SUMS"
verify_content = true
allow_shrink = true
overwrite = true
auth_file = "auth.conf"
max_rate = "8Mbit"
max_requests = 0.5
[replicas.apt]
mirrors = ["http://a.example/debian", "http://b.example/debian"]
suites = ["stable stable/updates", "/", "./", "./flat//"]
components = "main, contrib"
architectures = ["amd64"]
sources = true
packages = ["g++"]
newest = 2
keyring = "good.gpg"
grace = "1w"
[replicas.feed]
mirrors = "http://u:p@a.example/data/feed.json"
side_files = ["./feed-codes.json"]
fields = {path = "file", deltas = "diffs"}
snapshots = {max_keep_count = 1, must_keep_count = 2, max_keep_interval = "3s", must_keep_interval = "4s"}
deltas.max_keep_count = 5
`, nil, nil)
	apt, feed, tree := c.Replicas[0], c.Replicas[1], c.Replicas[2]
	want(t, "0 {[stable stable/updates ./ flat/] [main contrib] [amd64] true [g++] 2} 168h0m0s "+etc+"/good.gpg",
		len(c.Archives), apt.Apt, apt.Grace, apt.Keyring)
	want(t, "{feed.json [feed-codes.json] {snapshots diffs file size sha256 time} {1 2 3s 4s} {5 0 0s 0s}} Basic dTpw",
		feed.Feed, feed.Authorization(feed.Mirrors[0].JoinPath("deltas/1")))
	want(t, etc+"/tree 1h30m0s [*.{iso,img} my files/**] [old] 3 [SHA256SUMS] 1000000 0.5 2",
		tree.Dir, tree.PollInterval, tree.Include, tree.Exclude, tree.Depth, tree.Check, tree.MaxRate, tree.MaxRequests, len(tree.Logins))
	want(t, "true true true true", tree.MissingOnly, tree.VerifyContent, tree.AllowShrink, tree.Overwrite)
}

func TestAReplicaFromFlags(t *testing.T) {
	r, err := fromFlags(flagTexts{
		"suite": {"a,b", "c"}, "exclude": {"*.{x,y}", "a b"}, "newest": {"1", "2"}, "sources": {"true"},
	}, "http://a/x,y", "http://b")
	want(t, "replica /srv/r [http://a/x,y http://b] {[a b c] [] [] true [] 2} 2 <nil>", r.Name, r.Dir, r.Mirrors, r.Apt, len(r.Exclude), err)
	r, err = fromFlags(flagTexts{"field": {"path=file", "time=at"}, "deltas-must-keep-interval": {"2d"}}, "http://a/f.json")
	want(t, "{snapshots deltas file size sha256 at} 48h0m0s <nil>", r.Feed.Fields, r.Feed.Deltas.MustInterval, err)
}

func TestMistakesInAReplicasFlags(t *testing.T) {
	for _, c := range []struct{ url, flag, text, reason string }{
		{"http://a", "component", "main", `is for the kind "apt", but this replica's is "tree" (a suite makes`},
		{"http://a", "kind", "apt", "needs a suite"},
		{"http://a", "suite", "", "empty name"},
		{"http://a", "grace", "7", "could be seconds or days"},
		{"http://a", "exclude", "[a", "not a pattern"},
		{"http://a/f.json", "field", "path", "path=file"},
		{"http://a/f.json", "field", "sha=x", `"sha256"`},
		{"http://a/f.json", "field", "path=", "name of a field"},
		{"http://a/f.json", "side-file", "f.json", "manifest itself"},
	} {
		_, err := fromFlags(flagTexts{c.flag: {c.text}}, c.url)
		wantError(t, err, "--"+c.flag, c.reason)
	}
	_, err := fromFlags(nil)
	wantError(t, err, "URL", "missing")
	_, err = fromFlags(nil, "ftp://u:hunter2@a")
	wantError(t, err, "URL", "must start with http")
}

func TestMistakesInAReplicasTable(t *testing.T) {
	inFolder(t)
	const tree, feed = "[replicas.a]\nmirrors = 'http://a'\n", "[replicas.a]\nmirrors = 'http://a/f.json'\n"
	for _, c := range []struct {
		file   string
		line   int
		reason string
	}{
		{"\n[replicas.a]", 2, "has no mirrors"},
		{"[replicas]\nmirrors = 'http://a'", 2, "needs the replica's name"},
		{"[[replicas]]", 1, "must be a table"},
		{"\n[replicas.healthz]", 2, "own pages"},
		{"[replicas.debian]\nmirrors = 'http://a'", 1, "built-in pool"},
		{"[replicas.ubuntu-ports]\nmirrors = 'http://a'", 1, "built-in pool"},
		{tree + "[archives.a]\nmirrors = 'http://a'", 1, "an archive already"},
		{tree + "suite = 'x'", 3, `"suites"`},
		{tree + "kind = 'files'", 3, `must be "apt", "feed" or "tree"`},
		{tree + "kind = 'apt'", 3, "needs a suite"},
		{tree + "suites = []", 3, "needs a suite"},
		{tree + "suites = ['x',\n'../y']", 4, "leads out"},
		{tree + "suites = 12", 3, "text in quotes"},
		{tree + "suites = 'x'\ndepth = 1", 4, `is for the kind "tree"`},
		{tree + "[replicas.a.deltas]\nmax_keep_count = 1", 4, `is for the kind "feed"`},
		{tree + "kind = 'feed'", 2, "a manifest's URL"},
		{tree + "include = ['a',\n'{b']", 4, "not a pattern"},
		{tree + "obsolete = 'purge'", 3, `"move" or "delete"`},
		{tree + "poll_interval = '500ms'", 3, "at least"},
		{tree + "poll_interval = 60", 3, `"60s"`},
		{tree + "poll_interval = 5m", 3, "put text in quotes"},
		{tree + "depth = -1", 3, "whole number"},
		{tree + "max_requests = nan", 3, "a number a second"},
		{tree + "path = '/r'\n[replicas.b]\nmirrors = 'http://a'\npath = '/r/b'", 6, "overlaps"},
		{tree + "path = '/r/a'\n[replicas.b]\nmirrors = 'http://a'\npath = '/r'", 6, "overlaps"},
		{"cache_dir = '/c'\n" + tree + "path = '/c/a'", 4, "within cache_dir"},
		{"state_dir = '/r/s'\n" + tree + "path = '/r'", 4, "would be served"},
		{"replicas.a.mirrors = 'http://a/?token=hunter2'", 1, "may not have"},
		{"replicas.a.mirrors = ['http://a/f.json',\n'http://b/g.json']", 2, "one name"},
		{feed + "side_files = '/etc/passwd'", 3, "leads out"},
		{feed + "side_files = 'http://u:hunter2@a/x'", 3, "not a URL"},
		{feed + "fields.size = 'path'", 3, "same name"},
		{feed + "snapshots = 3", 3, "must be a table"},
		{feed + "[replicas.a.deltas]\nkeep_count = 1", 4, `"max_keep_count"`},
	} {
		_, err := load(t, c.file, nil, nil)
		wantError(t, err, fmt.Sprint("etc/a.toml:", c.line), c.reason)
	}
}

func TestDurations(t *testing.T) {
	for text, expected := range map[string]time.Duration{
		"0": 0, "0s": 0, "90s": 90 * time.Second, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour, "2w": 14 * day, "1 day 2 min": day + 2*time.Minute,
	} {
		if got, err := duration(textValue("--x", "x", text)); got != expected || err != nil {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, expected)
		}
	}
	for _, text := range []string{"", "d", "-1h", "-1", "1M", "1 month", "1h30", "1,5h", "1y1d", "99999999w", "01:30:00"} {
		_, err := duration(textValue("--x", "x", text))
		wantError(t, err, "--x", "a length of time")
	}
}

func TestAFleetsKeys(t *testing.T) {
	inFolder(t)
	c := mustLoad(t, "shared_store = 's3://pkgs/a/b/?endpoint=http://s3.example:9000&region=x'", pairs{"trusted_proxies": "10.0.0.1,fd00::/8"}, nil)
	want(t, "&{pkgs a/b http://s3.example:9000 x} [10.0.0.1/32 fd00::/8]", c.SharedStore, c.TrustedProxies)
	want(t, "true", mustLoad(t, "shared_store = ''", nil, nil).SharedStore == nil)
	for text, reason := range map[string]string{
		"https://s3.example/pkgs":               "a URL like",
		"s3://s3.example:9000/pkgs":             "a URL like",
		"s3://key:hunter2/x@pkgs":               "AWS_ACCESS_KEY_ID",
		"s3://pkgs?endpoint=http://k:hunter2@s": "AWS_ACCESS_KEY_ID",
		"s3://pkgs?secret=hunter2":              `unknown option "secret"`,
		"s3://pkgs?region=a;endpoint=b":         "must read like",
		"s3://pkgs?region=":                     "one value",
		"s3://pkgs?endpoint=s3.example":         "a server's URL",
		"s3://pkgs?endpoint=http://s3/pkgs":     "no path",
	} {
		_, err := load(t, "", pairs{"shared_store": text}, nil)
		wantError(t, err, "--shared-store", reason)
	}
}

func TestHelpForOtherCommands(t *testing.T) {
	none, _ := Rate("--max-rate", "")
	some, _ := Rate("--max-rate", "2kB")
	_, err := Rate("--max-rate", "fast")
	wantError(t, err, "--max-rate", "bytes a second")
	text, _ := ReadText(strings.NewReader("\xff\xfeh\x00i\x00"), 2)
	_, err = ReadText(strings.NewReader("abc"), 2)
	want(t, "0 2000 hi it is larger than the limit of 2 B", none, some, string(text), err)
}
