// Package aptconf asks apt how it is configured, and points it at a daemon: for one command, or for good.
// It reads none of apt's files, so it cannot understand them differently.
package aptconf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Options are named in lower case here, as apt ignores case.
const (
	httpProxy  = "acquire::http::proxy"
	httpsProxy = "acquire::https::proxy"
	direct     = "DIRECT"
)

// An Apt is this machine's apt, as this process's environment shows it. Where there is no apt, it is empty.
type Apt struct {
	options map[string]string // those that have a value
	etc     string
	parts   string // the folder of configuration files
	main    string // the configuration file that is read last
}

// Ask reads apt's configuration.
func Ask(ctx context.Context) (*Apt, error) {
	dump, err := output(ctx, "apt-config", "dump", "--no-empty", "--format", "%f=%v%n")
	if errors.Is(err, exec.ErrNotFound) {
		return &Apt{}, nil
	}
	if err != nil {
		return nil, err
	}
	paths, err := output(ctx, "apt-config", "shell", "etc", "Dir::Etc/d", "parts", "Dir::Etc::parts/d", "main", "Dir::Etc::main/f")
	if err != nil {
		return nil, err
	}
	path := assignments(paths)
	return &Apt{assignments(dump), unquote(path["etc"]), unquote(path["parts"]), unquote(path["main"])}, nil
}

// Sources gives the roots of the repositories that apt reaches by a scheme, without passwords.
func (a *Apt) Sources(ctx context.Context, scheme string) (roots []*url.URL, err error) {
	list, err := output(ctx, "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(list))) {
		if root, err := url.Parse(strings.TrimSpace(line)); err == nil && root.Scheme == scheme {
			root.User = nil
			roots = append(roots, root)
		}
	}
	return roots, err
}

// detector gives the command that apt asks for a proxy, which has two spellings.
func (a *Apt) detector(scheme string) string {
	return cmp.Or(a.options["acquire::"+scheme+"::proxy-auto-detect"], a.options["acquire::"+scheme+"::proxyautodetect"])
}

// hostProxies gives the http proxies that are set for single hosts.
func (a *Apt) hostProxies() map[string]string {
	proxies := map[string]string{}
	for name, proxy := range a.options {
		if host, ok := strings.CutPrefix(name, httpProxy+"::"); ok {
			proxies[host] = proxy
		}
	}
	return proxies
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}

func assignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		values[strings.ToLower(name)] = value
	}
	return values
}

// unquote undoes the quoting of apt-config shell.
func unquote(s string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(s, "'"), "'"), `'\''`, "'")
}

// setting spells a line of apt.conf, whose strings have no escapes.
func setting(name, value string) string { return name + ` "` + value + "\";\n" }
