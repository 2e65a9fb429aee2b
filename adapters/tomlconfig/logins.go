package tomlconfig

import (
	"net/url"
	"slices"
	"strings"

	"aptriever/domain/config"
)

func loginIn(u *url.URL) config.Login {
	password, _ := u.User.Password()
	return config.Login{Scheme: u.Scheme, Host: u.Host, Path: u.Path + "/", User: u.User.Username(), Password: password}
}

// addLogins reads a file in the format of apt_auth.conf(5). No error shows any of its text.
func (l *loader) addLogins(a *config.Archive, v value) error {
	path, err := l.path(v)
	if err != nil || path == "" {
		return err
	}
	content, err := readText(path)
	if err != nil {
		return v.unreadable(path, err)
	}
	logins := parseLogins(words(string(content)))
	if !slices.ContainsFunc(a.Mirrors, func(u *url.URL) bool { return canLogIn(logins, u) }) {
		return v.errorf(`%s has no entry for any of the mirrors, like "machine %s://%s login NAME password SECRET"`,
			quote(path), a.Mirrors[0].Scheme, a.Mirrors[0].Host)
	}
	a.Logins = append(a.Logins, logins...)
	return nil
}

// canLogIn judges only the first login that matches, as no other is ever sent.
func canLogIn(logins []config.Login, mirror *url.URL) bool {
	for _, login := range logins {
		if (config.Archive{Logins: []config.Login{login}}).Authorization(mirror) != "" {
			return login.User != "" && login.Password != ""
		}
	}
	return false
}

// words leaves out only whole lines of comment, as a password may start with "#".
func words(content string) (all []string) {
	for line := range strings.Lines(content) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			all = append(all, strings.Fields(line)...)
		}
	}
	return all
}

// parseLogins passes over words that it does not know, as apt does.
func parseLogins(words []string) (logins []config.Login) {
	for i := 0; i+1 < len(words); i++ {
		last, argument := len(logins)-1, words[i+1]
		switch {
		case words[i] == "machine":
			logins = append(logins, machine(argument))
		case words[i] == "login" && last >= 0:
			logins[last].User = argument
		case words[i] == "password" && last >= 0:
			logins[last].Password = argument
		default:
			continue
		}
		i++
	}
	return logins
}

// machine reads [scheme://]host[:port][/path]. As in apt, a slash at the end keeps the login from /path-more.
func machine(s string) config.Login {
	scheme, rest, found := strings.Cut(s, "://")
	if !found {
		scheme, rest = "", s
	}
	host, path, _ := strings.Cut(rest, "/")
	return config.Login{Scheme: strings.ToLower(scheme), Host: strings.ToLower(host), Path: "/" + path}
}
