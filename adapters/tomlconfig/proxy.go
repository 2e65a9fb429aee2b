package tomlconfig

import (
	"cmp"
	"strings"

	"aptriever/domain/config"
)

func parentProxy(v value) (config.Proxy, error) {
	proxy, err := proxyURL(v)
	return config.Proxy{HTTP: proxy, HTTPS: proxy}, err
}

// proxyURL takes apt's word "direct" for none, since an empty variable counts as unset.
func proxyURL(v value) (string, error) {
	s, err := text(v)
	if err != nil || s == "" || strings.EqualFold(s, "direct") {
		return "", err
	}
	if !strings.Contains(s, "://") {
		s = "http://" + s
	}
	u, ok := parseURL(s)
	if !ok {
		return "", v.wrongType(`an HTTP proxy's URL like "http://proxy.example:3128"`)
	}
	u.Path, u.RawPath = "", ""
	return u.String(), nil
}

// fillProxy takes the environment's proxy if the operator named none.
func (l *loader) fillProxy() error {
	if _, given := l.given["upstream_proxy"]; given {
		return nil
	}
	plain, plainErr := proxyURL(l.variable("http_proxy"))
	secure, secureErr := proxyURL(l.variable("https_proxy"))
	l.config.UpstreamProxy = config.Proxy{HTTP: plain, HTTPS: secure, Except: spelling(l.variable("no_proxy"))}
	return cmp.Or(plainErr, secureErr)
}

// variable reads one that is spelled in lower case, or else in upper.
func (l *loader) variable(name string) value {
	if l.getenv(name) == "" {
		name = strings.ToUpper(name)
	}
	return textValue(name, name, l.getenv(name))
}
