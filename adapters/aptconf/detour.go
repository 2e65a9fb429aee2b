package aptconf

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Detour gives the variables that send a command's http requests to a daemon, and https ones where they went before.
// It may put files in dir, which must last as long as the command.
//
// The daemon is named in http_proxy, which bootstrapping tools heed and never copy into the new system.
func (r *Routes) Detour(daemon, dir string) ([]string, error) {
	env := []string{"http_proxy=" + daemon}
	if cmp.Or(os.Getenv("http_proxy"), os.Getenv("https_proxy"), os.Getenv("HTTPS_PROXY")) == "" {
		// apt takes http_proxy for https too, unless this exists.
		env = append(env, "https_proxy=")
	}
	overrides := r.overrides(daemon)
	if overrides == "" {
		return env, nil
	}
	first, err := r.apt.writeLastWord(dir, overrides)
	return append(env, "APT_CONFIG="+first), err
}

// overrides takes away the settings that apt would prefer to http_proxy.
// A daemon has one parent, so a host with another route keeps that.
func (r *Routes) overrides(daemon string) string {
	var text strings.Builder
	if r.apt.detector("http") != "" {
		text.WriteString("#clear Acquire::http::Proxy-Auto-Detect;\n#clear Acquire::http::ProxyAutoDetect;\n")
	}
	if r.apt.options[httpProxy] != "" {
		text.WriteString(setting(httpProxy, "") + r.apt.keepForHTTPS(""))
	}
	for _, host := range slices.Sorted(maps.Keys(r.hosts)) {
		switch route := r.hosts[host]; {
		case route != r.parent:
			text.WriteString(setting(httpProxy+"::"+host, cmp.Or(route, direct)))
		case route != "" && r.apt.options[httpProxy+"::"+host] != "":
			// apt chokes on a host's setting that is empty or cleared.
			text.WriteString(setting(httpProxy+"::"+host, daemon) + r.apt.keepForHTTPS("::"+host))
		}
	}
	return text.String()
}

// keepForHTTPS gives https a proxy setting that it inherited from http.
func (a *Apt) keepForHTTPS(suffix string) string {
	return setting(httpsProxy+suffix, cmp.Or(a.options[httpsProxy+suffix], a.options[httpProxy+suffix]))
}

// writeLastWord gives a file for APT_CONFIG. apt reads that before its own files, which would
// win, so it only names another to be read in place of the last of them.
func (a *Apt) writeLastWord(dir, overrides string) (string, error) {
	first, last := filepath.Join(dir, "first.conf"), filepath.Join(dir, "last.conf")
	return first, errors.Join(
		writeConf(first, include(os.Getenv("APT_CONFIG"))+setting("Dir::Etc::main", last)),
		writeConf(last, include(a.main)+overrides),
	)
}

// include names a file so that it is found from any folder. Like apt, it passes over one that is missing.
func include(path string) string {
	path, _ = filepath.Abs(path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return setting("#include", path)
}

// writeConf lets other users read the file, as the command may become one, unless it may hold a password.
func writeConf(path, text string) error {
	mode := fs.FileMode(0o644)
	if strings.Contains(text, "@") {
		mode = 0o600
	}
	return os.WriteFile(path, []byte(text), mode)
}
